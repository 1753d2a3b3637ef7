"""The official MCP conformance suite, and schemathesis. The variable MCP_CONFORMANCE holds the suite's command."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from fronts import environment, fetch, new_token
from loopback import AddToken, serving

# The others call the suite's fixture tools, or features that answerd does not declare, such as prompts and resources.
SCENARIOS = [
    "server-initialize",
    "server-stateless",
    "ping",
    "tools-list",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
]
WITH_SESSIONS = ["server-session-lifecycle", "server-sse-multiple-streams"]
# Single checks of that kind inside the scenarios above.
NOT_APPLICABLE = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
}


@pytest.mark.parametrize("approval", ["operator", "client"])
def test_mcp_conformance(start_daemon, tmp_path, approval):
    with serving(AddToken) as proxy:
        daemon = start_daemon("--public-url", proxy.url)
        proxy.target, proxy.token = daemon.url, new_token(daemon, approval=approval)
        suite = [*shlex.split(os.environ["MCP_CONFORMANCE"]), "server", "--url", f"{proxy.url}/mcp"]
        for scenario in SCENARIOS + (WITH_SESSIONS if approval == "client" else []):
            command = [*suite, "--scenario", scenario, "--output-dir", tmp_path / scenario]
            done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
            reports = (tmp_path / scenario).glob("*/checks.json")
            checks = [check for report in reports for check in json.loads(report.read_text())]
            assert any(it["status"] == "SUCCESS" for it in checks), done.stdout + done.stderr
            assert [it for it in checks if it["status"] == "FAILURE" and it["id"] not in NOT_APPLICABLE] == []


def test_schemathesis_finds_no_server_error(daemon, tmp_path):
    described = fetch(f"{daemon.url}/openapi.json", token=daemon.token)
    (tmp_path / "openapi.json").write_text(described.text)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", daemon.url, "--checks", checks]
    command += ["--header", f"Authorization: Bearer {daemon.token}", "--seed", "1", "--generation-database", "none"]
    command += ["--phases", "fuzzing", "--max-examples", "40", "--suppress-health-check", "all", "--no-color"]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment(), capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr

    metrics = fetch(f"{daemon.url}/metrics", token=daemon.token).text
    tools = [it["post"]["operationId"] for it in described.json["paths"].values() if "post" in it]
    assert [name for name in tools if f'tool="{name}"' not in metrics] == []
    assert 'status="5' not in metrics
