"""A call that times out or is cancelled stops running. Each daemon here has one sandbox, so the next call shows it."""

import contextlib
import hashlib
import json
import queue

import pytest
from fronts import (
    FRONTS,
    HELLO,
    QUESTION,
    Http,
    Stdio,
    caller,
    environment,
    fetch,
    internal_call,
    journal,
    message,
    new_token,
    preparation_of,
    send,
    tool_call,
)
from spinner import ENDLESS, QUICK, assemble

CANCEL = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
# Well short of the run's own time limit, which would free the sandbox too.
SOON = 15


@pytest.fixture(autouse=True)
def limits(monkeypatch):
    for name, value in {"SANDBOXES": "1", "FUEL": str(10**15), "RUN_TIME": "40s"}.items():
        monkeypatch.setenv(f"ANSWERD_LIMITS_{name}", value)


@pytest.fixture
def plugin(tmp_path):
    path = tmp_path / "spinner.wasm"
    path.write_bytes(assemble())
    return path


@pytest.fixture
def start_spinning(start_daemon, plugin, monkeypatch):
    """Starts a daemon that has the plugin. Further limits apply to it alone."""

    def start(**limits):
        with monkeypatch.context() as patch:
            for name, value in limits.items():
                patch.setenv(f"ANSWERD_LIMITS_{name}", value)
            daemon = start_daemon()
        daemon.cli("plugin", "add", plugin)
        return daemon

    return start


@pytest.fixture
def daemon(start_spinning):
    return start_spinning()


def is_free(daemon, timeout):
    try:
        return "answer" in fetch(f"{daemon.url}/v1/tools/law_ask", QUESTION, daemon.token, timeout=timeout).json
    except TimeoutError:
        return False


@contextlib.contextmanager
def occupying(daemon, path, *request):
    """The slow call is running inside the block, and its connection is closed after it."""
    assert is_free(daemon, SOON)
    with contextlib.closing(send(daemon.url + path, *request)):
        assert any(not is_free(daemon, 0.5) for _ in range(100))
        yield


@pytest.mark.parametrize("limit", ["CALL_TIME", "RUN_TIME"])
def test_a_timeout_names_its_limit_and_frees_the_sandbox(start_spinning, plugin, limit):
    daemon = start_spinning(**{limit: "2s"})
    reply = fetch(f"{daemon.url}/v1/tools/spin", ENDLESS, daemon.token)
    assert reply.status == 504
    expected = {"code": "CALL_TIMEOUT", "fault": "system", "retryable": True, "effect": "none", "limitSeconds": 2}
    assert expected.items() <= reply.json.items()
    with Stdio(environment(**{f"ANSWERD_LIMITS_{limit}": "2s"}), "--plugin", plugin) as local:
        for peer in Http(daemon, daemon.token), local:
            error = peer.exchange(tool_call("spin", ENDLESS))["error"]
            assert (error["code"], error["data"]) == (-32001, reply.json)
            assert peer.call("law_ask", QUESTION)["answer"]["truthStatus"] == "TRUE_ONLY"


def test_a_write_that_times_out_says_that_its_effect_is_unknown(start_spinning):
    daemon = start_spinning(CALL_TIME="2s")
    # A control that passes the checks before the run, since an endless run gives no true one.
    control = daemon.call("spin", QUICK)["replayControl"]
    canonical = json.dumps(ENDLESS, sort_keys=True, separators=(",", ":")).encode()
    control["request"], control["checks"]["caseHash"] = ENDLESS, f"sha256:{hashlib.sha256(canonical).hexdigest()}"
    for front in FRONTS:
        with caller(front, daemon, daemon.token) as call:
            error = call("law_prepare_answer", preparation_of({"replayControl": control}))
            assert (error["code"], error["effect"], error["retryable"]) == ("CALL_TIMEOUT", "unknown", True), front
    assert list((daemon.data / "bodies").iterdir()) == []
    assert is_free(daemon, SOON)


@pytest.mark.parametrize("front", ["http", "internal", "mcp-2025", "mcp-2026"])
def test_hanging_up_frees_the_sandbox(daemon, front):
    modern = message("tools/call", {"name": "spin", "arguments": ENDLESS, "_meta": MODERN})
    routing = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "spin"}
    path, body, headers = {
        "http": ("/v1/tools/spin", ENDLESS, {}),
        "internal": ("/internal/mcp/call", internal_call("spin", ENDLESS), {}),
        "mcp-2025": ("/mcp", tool_call("spin", ENDLESS), {"MCP-Protocol-Version": "2025-11-25"}),
        "mcp-2026": ("/mcp", modern, routing),
    }[front]
    with occupying(daemon, path, body, daemon.token, headers):
        assert fetch(f"{daemon.url}/healthz").status == 200
    assert is_free(daemon, SOON)
    records = journal(daemon, lambda records: any(it["MCP_TOOL"] == "spin" for it in records))
    assert [it["outcome"] for it in records if it["MCP_TOOL"] == "spin"] == ["CANCELLED"]


@pytest.mark.parametrize("approval", ["operator", "client"])
def test_a_cancellation_over_http_frees_the_sandbox(daemon, approval):
    url, token = f"{daemon.url}/mcp", new_token(daemon, approval=approval)
    headers = {"MCP-Protocol-Version": "2025-11-25"}
    if session := fetch(url, message("initialize", HELLO), token).headers["Mcp-Session-Id"]:
        headers["Mcp-Session-Id"] = session
    fetch(url, {"jsonrpc": "2.0", "method": "notifications/initialized"}, token, headers)
    with occupying(daemon, "/mcp", tool_call("spin", ENDLESS), token, headers):
        assert fetch(url, CANCEL, token, headers).status == 202
        assert is_free(daemon, SOON)


def test_a_cancellation_over_stdio_frees_the_sandbox(plugin):
    with Stdio(environment(), "--plugin", plugin) as peer:
        peer.write(tool_call("spin", ENDLESS))
        with pytest.raises(queue.Empty):
            peer.read(timeout=1)
        peer.write(tool_call("law_ask", QUESTION) | {"id": 2})
        with pytest.raises(queue.Empty):
            peer.read(timeout=0.5)
        peer.write(CANCEL)
        reply = peer.read(timeout=SOON)
        assert (reply["id"], reply["result"]["isError"]) == (2, False)


def test_a_cancellation_over_stdio_reaches_the_daemon(daemon):
    with Stdio(environment(daemon.url, daemon.token)) as peer:
        assert peer.call("law_list_publications", {})["total"] == 0
        peer.write(tool_call("law_capture_answer", {"producer": "spin", "request": ENDLESS}))
        assert any(not is_free(daemon, 0.5) for _ in range(100))
        peer.write(CANCEL)
        assert is_free(daemon, SOON)
