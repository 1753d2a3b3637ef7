"""cosign and OpenSSL judge a real bundle, with the very commands of docs/format.md."""

import base64
import hashlib
import json
import os
import re
import select
import socket
import subprocess
from pathlib import Path

import pytest
from publishing import get, publish, unpack_bundle

FORMAT = Path(__file__).parents[3] / "docs" / "format.md"
REFUSALS = {"cosign": "Error: ", "OpenSSL 3": "Signature Verification Failure"}
every_tool = pytest.mark.parametrize("tool", REFUSALS)


@pytest.fixture
def bundle(daemon, tmp_path) -> Path:
    return unpack_bundle(daemon, publish(daemon, "Is a break of 25 minutes too short?"), tmp_path / "bundle")


@pytest.fixture
def public_key(daemon) -> str:
    return json.loads(get(daemon, "/keys"))["keys"][-1]["publicKey"]


def documented(heading: str) -> str:
    """The first shell block below a heading."""
    return re.search(rf"^#+ {heading}\n.*?^```sh\n(.*?)^```", FORMAT.read_text(), re.DOTALL | re.MULTILINE)[1]


def check(tool: str, bundle: Path, public_key: str) -> subprocess.CompletedProcess:
    """Runs the tool with an empty home folder, behind a proxy that nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        environment = {"PATH": os.environ["PATH"], "HOME": str(bundle.parent), "PUBLIC_KEY": public_key}
        ran = subprocess.run(
            ["sh", "-c", documented("With stock tools") + documented(tool)],
            cwd=bundle,
            env=environment | {"HTTP_PROXY": address, "HTTPS_PROXY": address},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
            check=False,
        )
        assert not select.select([proxy], [], [], 0)[0], f"{tool} tried to reach the network"
    return ran


def edit_answer(bundle: Path) -> tuple[str, str]:
    """Gives the document's hash before and after."""
    before = (bundle / "answer.json").read_bytes()
    after = before.replace(b"25 minutes", b"35 minutes")
    (bundle / "answer.json").write_bytes(after)
    return hashlib.sha256(before).hexdigest(), hashlib.sha256(after).hexdigest()


@every_tool
def test_a_real_bundle_is_accepted(tool, bundle, public_key):
    ran = check(tool, bundle, public_key)
    assert ran.returncode == 0, ran.stdout
    assert re.search("Verified OK|answer.json is the signed document", ran.stdout)
    assert (bundle / "trusted.pem").read_text() == (bundle / "key.pem").read_text()


@every_tool
def test_an_edited_document_is_rejected(tool, bundle, public_key):
    assert check(tool, bundle, public_key).returncode == 0
    edit_answer(bundle)
    assert check(tool, bundle, public_key).returncode == 1


@every_tool
def test_a_statement_edited_to_match_is_rejected(tool, bundle, public_key):
    before, after = edit_answer(bundle)
    envelope = (bundle / "envelope.json").read_text()
    payload = json.loads(envelope)["payload"]
    edited = base64.b64encode(base64.b64decode(payload).replace(before.encode(), after.encode())).decode()
    assert edited != payload
    (bundle / "envelope.json").write_text(envelope.replace(payload, edited))
    ran = check(tool, bundle, public_key)
    assert ran.returncode == 1 and REFUSALS[tool] in ran.stdout, ran.stdout


@every_tool
def test_a_bundle_is_rejected_under_another_key(tool, bundle):
    private = subprocess.check_output(["openssl", "genpkey", "-algorithm", "ed25519"])
    public = subprocess.check_output(["openssl", "pkey", "-pubout", "-outform", "der"], input=private)
    ran = check(tool, bundle, base64.b64encode(public[-32:]).decode())
    assert ran.returncode == 1 and REFUSALS[tool] in ran.stdout, ran.stdout
