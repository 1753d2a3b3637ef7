"""Checkpoints get tokens from OpenSSL's timestamp service, and OpenSSL judges the bundles."""

import contextlib
import hashlib
import io
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from disk.workload import Node, wait_until
from vouching.authority import KEYS, Authority
from vouching.reading import metric, once_vouched, verify

FORMAT = Path(__file__).parents[3] / "docs" / "format.md"


@pytest.fixture
def new_authority(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda name, kind="ec": stack.enter_context(contextlib.closing(Authority(tmp_path / name, kind)))


@pytest.fixture
def node(tmp_path):
    with Node(tmp_path / "data", tmp_path / "daemon.log") as node:
        yield node


def start(node, authority):
    node.settings["ANSWERD_TIMESTAMP_URL"] = authority.url
    return node.start()


def unpack(node, document, folder):
    zipfile.ZipFile(io.BytesIO(node.request(f"{document.page}/download").body)).extractall(folder)
    (folder.parent / "keys.json").write_bytes(node.request("/keys").body)
    return folder


def check_with_openssl(bundle, root):
    block = re.search(r"^### A timestamp\n.*?^```sh\n(.*?)^```", FORMAT.read_text(), re.DOTALL | re.MULTILINE)[1]
    (bundle / "root.pem").write_bytes(root.read_bytes())
    return subprocess.run(["sh", "-c", block], cwd=bundle, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("kind", KEYS)
def test_a_bundle_carries_a_token_that_both_answerd_and_openssl_accept(node, new_authority, tmp_path, kind):
    authority, stranger = new_authority("ours", kind), new_authority("other", kind)
    document = start(node, authority).publish()
    dating = once_vouched(node, document, "--timestamp-ca", authority.root)
    assert list(dating) == ["timestamped"]
    assert dating["timestamped"]["service"] == "CN=Test signer"

    bundle = unpack(node, document, tmp_path / "bundle")
    assert "Verification: OK" in check_with_openssl(bundle, authority.root).stdout
    assert check_with_openssl(bundle, stranger.root).returncode != 0
    page = node.url + document.page
    assert verify(node, page, "--timestamp-ca", stranger.root) == (
        3,
        dict.fromkeys(["timestampUntrusted", "publishersWord"]),
    )
    assert verify(node, page) == (0, dict.fromkeys(["timestampUnchecked", "publishersWord"]))


def test_the_service_is_sent_one_hash_for_each_new_checkpoint_and_nothing_else(node, new_authority):
    authority = new_authority("ours")
    once_vouched(node, start(node, authority).publish(), "--timestamp-ca", authority.root)

    text = node.request("/log/checkpoint").body.partition(b"\n\n")[0] + b"\n"
    query = ["openssl", "ts", "-query", "-sha256", "-cert", "-no_nonce", "-digest", hashlib.sha256(text).hexdigest()]
    assert authority.requests == [subprocess.run(query, capture_output=True, check=True).stdout]


def test_a_token_that_was_changed_or_is_about_an_earlier_checkpoint_vouches_for_nothing(node, new_authority, tmp_path):
    authority = new_authority("ours")
    start(node, authority)
    bundles = []
    for name in ("earlier", "later"):
        document = node.publish()
        once_vouched(node, document, "--timestamp-ca", authority.root)
        bundles.append(unpack(node, document, tmp_path / name))
    earlier, later = bundles

    def code():
        return verify(node, later, "--trust", tmp_path / "keys.json", "--timestamp-ca", authority.root)[0]

    assert code() == 0
    token = (later / "timestamp.tsr").read_bytes()
    backdated = re.sub(rb"20\d\d(\d{10}(\.\d+)?Z)", rb"2001\1", token, count=1)
    assert backdated != token
    for changed in (backdated, authority.sign_again(token), token[:-1] + bytes([token[-1] ^ 1]), token[:100], b""):
        (later / "timestamp.tsr").write_bytes(changed)
        assert code() == 3
    for name in ("timestamp.tsr", "timestamp.tlog-proof"):
        (later / name).write_bytes((earlier / name).read_bytes())
        assert code() == 3


def test_a_date_from_a_clock_that_was_set_back_is_pointed_out(node, new_authority, tmp_path):
    authority = new_authority("ours")
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    node.settings |= {"LD_PRELOAD": str(library), "FAKETIME": "-1000d", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    document = start(node, authority).publish()
    wait_until(lambda: authority.requests and metric(node, "leaves_untimestamped") == 0, "a timestamp")

    bundle = unpack(node, document, tmp_path / "bundle")
    reader = Node(tmp_path / "reader", tmp_path / "reader.log")
    code, dating = verify(reader, bundle, "--trust", tmp_path / "keys.json", "--timestamp-ca", authority.root)
    assert (code, list(dating)) == (0, ["timestamped", "datedEarlier"])


def test_an_outage_holds_up_nothing_shows_in_the_metrics_and_heals(node, new_authority):
    authority = new_authority("ours")
    authority.is_down = True
    document = start(node, authority).publish()
    wait_until(lambda: metric(node, "vouching_failures_total") > 0, "the failure to be counted")
    assert metric(node, "leaves_untimestamped") == 1
    page = node.url + document.page
    assert verify(node, page) == (0, {"publishersWord": None})
    assert verify(node, page, "--timestamp-ca", authority.root) == (3, dict.fromkeys(["noTimestamp", "publishersWord"]))

    authority.is_down = False
    once_vouched(node, document, "--timestamp-ca", authority.root)
    assert metric(node, "leaves_untimestamped") == 0
