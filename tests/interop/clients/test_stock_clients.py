"""Clients that stock tools generate, an old MCP client, and the npm package. NPM_CLIENTS names the tools' folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from signatures.publishing import get, publish

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[2]
WALKED = ["computed true_only", "yes", "published", "revoked", "INVALID_INPUT"]
STRICT = ("--strict", "--module", "nodenext", "--target", "es2023")


def run(folder, *command, **variables):
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tool(name):
    return Path(os.environ["NPM_CLIENTS"], ".bin", name)


@pytest.fixture
def project(daemon, tmp_path):
    """It has the description of a daemon to which plugins with schemas of their own were added."""
    for name in ("iban", "loan", "policy"):
        daemon.cli("plugin", "add", CHECKOUT / "plugins" / "dist" / "examples" / f"{name}.wasm")
    with urlopen(Request(f"{daemon.url}/openapi.json", headers={"Authorization": f"Bearer {daemon.token}"})) as reply:
        (tmp_path / "openapi.json").write_bytes(reply.read())
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "node_modules").symlink_to(os.environ["NPM_CLIENTS"])
    return tmp_path


def test_the_python_client_has_every_operation_and_goes_from_ask_to_revoke(daemon, project):
    generate = ("generate", "--path", "openapi.json", "--meta", "none", "--fail-on-warning")
    run(project, sys.executable, "-m", "openapi_python_client", *generate, "--output-path", "answerd_client")
    operations = len(json.loads((project / "openapi.json").read_text())["paths"])
    assert len(list(project.glob("answerd_client/api/default/[a-z]*.py"))) == operations

    shutil.copy(HERE / "walk.py", project)
    run(project, sys.executable, "-m", "mypy", "--strict", "--follow-imports", "silent", "walk.py")
    assert run(project, sys.executable, "walk.py", daemon.url, daemon.token).splitlines() == WALKED


def test_the_typescript_client_compiles_strictly_and_goes_from_ask_to_revoke(daemon, project):
    run(project, tool("openapi-typescript"), "openapi.json", "--output", "api.ts")
    assert (
        "Record<string, never>"
        not in (project / "api.ts").read_text().partition("interface components")[2].partition("$defs")[0]
    )
    shutil.copy(HERE / "walk.ts", project)
    run(project, tool("tsc"), *STRICT, "walk.ts")
    assert run(project, "node", "walk.js", daemon.url, daemon.token).splitlines() == WALKED


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_client_of_2025_03_26_publishes(daemon, tmp_path, transport):
    (tmp_path / "node_modules").symlink_to(os.environ["NPM_CLIENTS"])
    script = shutil.copy(HERE / "old-mcp-client.mjs", tmp_path)
    page = run(tmp_path, "node", script, transport, LAW_ANSWERS_URL=daemon.url, LAW_ANSWERS_TOKEN=daemon.token)
    assert "This answer stands" in daemon.cli("verify", page.strip())


def test_the_packed_verifier_has_types_and_runs_its_readme(daemon, tmp_path):
    run(CHECKOUT / "sdk" / "web", "npm", "pack", "--pack-destination", tmp_path)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run(tmp_path, "npm", "install", "--offline", "--no-audit", *tmp_path.glob("*.tgz"))
    page = publish(daemon, "Is it so?")
    (tmp_path / "answer.zip").write_bytes(get(daemon, f"/a/{page['publicId']}/download"))
    (tmp_path / "keys.json").write_bytes(get(daemon, "/keys"))

    examples = re.findall(
        r"```js\n(.*?)```", (tmp_path / "node_modules/answerd-verify/README.md").read_text(), re.DOTALL
    )
    mistake = "// @ts-expect-error\nreport.verified?.document.noSuchField;\n"
    types = ("--typeRoots", Path(os.environ["NPM_CLIENTS"], "@types"), "--types", "node")
    for example, conclusion in zip(examples, ["stands", "genuine"], strict=True):
        (tmp_path / "check.ts").write_text(example + mistake)
        run(tmp_path, tool("tsc"), *STRICT, *types, "check.ts")
        assert run(tmp_path, "node", "check.js", page["publicUrl"]) == f"{conclusion} Is it so?\n"
