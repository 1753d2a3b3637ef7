"""What any MCP client can rely on, seen on the wire."""

import json
import subprocess
from pathlib import Path

import pytest
from fronts import (
    FRONTS,
    HELLO,
    QUESTION,
    Stdio,
    caller,
    environment,
    fetch,
    its_id,
    its_secret,
    message,
    new_token,
    one_daemon,
    preparation_of,
    prepare,
    quoting,
    rpc,
    tool_call,
)
from jsonschema import Draft202012Validator

EXAMPLES = Path(__file__).parents[2] / "data" / "producers"
HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]

shared = pytest.fixture(one_daemon, scope="module")


@pytest.fixture(scope="module", params=["mcp", "stdio"])
def peer(request, shared):
    with rpc(request.param, shared, new_token(shared)) as peer:
        yield peer


def keys_in(value):
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for inner in value if isinstance(value, list) else []:
        yield from keys_in(inner)


def test_every_tool_is_fully_described(peer):
    tools = peer.tools()
    assert {"law_ask", "law_packages", "law_publish_answer"} <= set(tools)
    for name, tool in tools.items():
        assert tool["description"].strip(), name
        assert all(isinstance(tool["annotations"].get(hint), bool) for hint in HINTS), name
        for schema in tool["inputSchema"], tool["outputSchema"]:
            Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object", name
            assert not {"oneOf", "anyOf", "allOf"} & set(schema), name
            assert not {"$ref", "$defs"} & set(keys_in(schema)), name
        assert [field for field, it in tool["inputSchema"]["properties"].items() if "type" not in it] == [], name


def test_the_annotations_mark_what_writes_erases_and_reaches_others(peer):
    def marked(hint, value):
        return {name for name, tool in peer.tools().items() if tool["annotations"][hint] is value}

    erasing = {"law_discard_preparation", "law_revoke_answer"}
    assert marked("destructiveHint", True) == erasing
    assert marked("openWorldHint", True) == {"law_publish_answer", "law_revoke_answer"}
    assert marked("readOnlyHint", False) == erasing | {"law_capture_answer", "law_prepare_answer", "law_publish_answer"}


def test_mcp_and_openapi_offer_the_same_tools(shared, peer):
    paths = fetch(f"{shared.url}/openapi.json", token=shared.token).json["paths"].values()
    bodies = {it["post"]["operationId"]: it["post"]["requestBody"]["content"] for it in paths if "post" in it}
    assert bodies == {name: {"application/json": {"schema": it["inputSchema"]}} for name, it in peer.tools().items()}


def test_calls_and_replies_fit_their_schemas(peer):
    tools, called = peer.tools(), set()

    def call(name, arguments):
        Draft202012Validator(tools[name]["inputSchema"]).validate(arguments)
        reply = peer.call(name, arguments)
        assert "code" not in reply, (name, reply)
        Draft202012Validator(tools[name]["outputSchema"]).validate(reply)
        called.add(name)
        return reply

    for examples in EXAMPLES.glob("*.json"):
        call(examples.stem, json.loads(examples.read_text())[0]["request"] | {"proof": True})
    package = {"package": QUESTION["package"]}
    call("law_explain", QUESTION)
    call("law_search", package | {"query": "feeding break"})
    call("law_rules", package | {"predicate": QUESTION["predicate"], "contract": True})
    call("law_sources", package)
    call("law_answer_capabilities", {})
    call("law_packages", call("law_packages", {"limit": 1})["next"])
    call("law_packages", package)
    call("law_capture_answer", {"producer": "law_ask", "request": QUESTION})
    call("law_prepare_answer", preparation_of(call("law_ask", QUESTION)) | {"dryRun": True})
    call("law_discard_preparation", its_id(prepare(call)))
    prepared = prepare(call)
    call("law_publish_answer", its_id(prepared, dryRun=True))
    published = call("law_publish_answer", its_id(prepared, ttlSeconds=3600))
    call("law_list_publications", {})
    call("law_revoke_answer", its_secret(published))
    assert called == set(tools)


def test_an_error_fits_the_output_schema_too(peer):
    for name, tool in peer.tools().items():
        error = peer.call(name, {"noSuchField": 1})
        assert (error["code"], error["fault"], error["effect"]) == ("INVALID_INPUT", "input", "none"), name
        Draft202012Validator(tool["outputSchema"]).validate(error)


def test_an_unknown_tool_is_a_protocol_error_that_names_the_nearest(peer):
    error = peer.exchange(tool_call("law_aks", {}))["error"]
    assert error["code"] == -32602 and "law_ask" in error["data"]["nearest"]


def test_a_batch_is_refused_whole(peer):
    prepared = prepare(peer.call)
    reply = peer.exchange([tool_call("law_discard_preparation", its_id(prepared)), message("ping", number=2)])
    assert reply["error"]["code"] == -32600 and "batch" in reply["error"]["message"]
    assert fetch(prepared["previewUrl"]).status == 200


def test_broken_json_does_not_end_the_conversation(peer):
    assert peer.exchange(b'{"jsonrpc": ')["error"]["code"] == -32700
    assert peer.exchange(message("ping"))["result"] == {}


@pytest.mark.parametrize(("written", "named"), [('25, {"a": 1, "a": 2}', '"a"'), ("9007199254740995", "string")])
def test_json_that_readers_could_differ_on_is_refused(peer, written, named):
    request = json.dumps(tool_call("law_ask", QUESTION)).replace("25]", f"{written}]")
    error = peer.exchange(request.encode())["result"]["structuredContent"]
    assert error["code"] == "INVALID_INPUT" and named in error["message"]


def test_an_older_revision_is_answered_with_a_supported_one(shared):
    hello = message("initialize", HELLO | {"protocolVersion": "2025-03-26"})
    reply = fetch(f"{shared.url}/mcp", hello, shared.token).json
    assert reply["result"]["protocolVersion"] in {"2025-06-18", "2025-11-25"}


def test_origin_is_checked(start_daemon, monkeypatch):
    monkeypatch.setenv("ANSWERD_ALLOWED_ORIGINS", '["https://app.example.test"]')
    daemon = start_daemon()
    expected = {
        daemon.url: 200,
        "https://app.example.test": 200,
        "http://app.example.test": 403,
        "https://app.example.test:8443": 403,
        "https://app.example.test.other.test": 403,
        "http://127.0.0.1": 403,
        "null": 403,
    }
    statuses = {it: fetch(f"{daemon.url}/mcp", message("ping"), daemon.token, {"Origin": it}).status for it in expected}
    assert statuses == expected


def test_a_body_over_the_limit_is_refused_with_the_limit(shared):
    reply = fetch(f"{shared.url}/mcp", tool_call("law_ask", quoting("x" * 2**20)), shared.token)
    assert (reply.status, reply.json["code"]) == (413, "TOO_LARGE")
    assert str(2**20) in reply.json["message"]


@pytest.mark.parametrize("front", FRONTS)
def test_an_object_sent_as_a_string_gives_the_same_result(shared, front):
    with caller(front, shared, new_token(shared)) as call:
        answered = call("law_ask", QUESTION)
        assert call("law_ask", QUESTION | {"facts": json.dumps(QUESTION["facts"])}) == answered
        captured = call("law_capture_answer", {"producer": "law_ask", "request": json.dumps(QUESTION)})
        assert captured["producerControl"]["checks"] == answered["replayControl"]["checks"]
        plain = preparation_of(answered)
        prepared, [item] = call("law_prepare_answer", plain), plain["calculations"]
        assert "preparationId" in prepared
        strings = item | {name: json.dumps(item[name]) for name in ("request", "replayControl")}
        for calculations in [strings], json.dumps([item]):
            assert call("law_prepare_answer", plain | {"calculations": calculations}) == prepared


@pytest.mark.parametrize("half", ["text", "structured"])
def test_each_half_of_a_result_suffices_alone(peer, half):
    def call(name, arguments):
        result = peer.exchange(tool_call(name, arguments))["result"]
        [content] = result["content"]
        reply = json.loads(content["text"].splitlines()[-1]) if half == "text" else result["structuredContent"]
        assert len(json.dumps(content if half == "text" else reply)) < 4096
        return reply

    assert call("law_ask", QUESTION)["answer"]["truthStatus"] == "TRUE_ONLY"
    assert call("law_ask", QUESTION | {"predicate": "feeding_break_to_short"})["nearest"][0] == QUESTION["predicate"]
    published = call("law_publish_answer", its_id(prepare(call)))
    assert call("law_revoke_answer", its_secret(published))["revoked"] is True


def test_the_full_result_comes_only_when_asked_for(peer):
    plain, full = peer.call("law_ask", QUESTION), peer.call("law_ask", QUESTION | {"proof": True})
    assert full.pop("evaluation")
    assert full == plain


def test_two_stdio_servers_work_beside_the_daemon_and_a_second_daemon_does_not(shared):
    env = environment(shared.url, new_token(shared), ANSWERD_DATA=shared.data)
    with Stdio(env) as first, Stdio(env) as second:
        command = [shared.binary, "serve", "--data", shared.data, "--listen", "127.0.0.1:0"]
        rival = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        assert rival.returncode != 0 and "lock" in rival.stderr
        published = second.call("law_publish_answer", its_id(prepare(first.call)))
        assert first.call("law_revoke_answer", its_secret(published))["revoked"] is True


def test_at_trace_level_stdout_is_only_json_rpc_and_stderr_has_no_secret(shared, tmp_path):
    token, log = new_token(shared), tmp_path / "stderr"
    env = environment(shared.url, token, RUST_LOG="trace")
    with log.open("wb") as stderr, Stdio(env, "--log-level", "trace", stderr=stderr) as peer:
        prepared = prepare(peer.call, quoting("zanzibar"))
        published = peer.call("law_publish_answer", its_id(prepared))
        peer.exchange(b"zanzibar")
        peer.exchange(message("zanzibar"))
        peer.call("law_revoke_answer", its_secret(published))
    assert [json.loads(line)["jsonrpc"] for line in peer.printed] == ["2.0"] * 7
    private = ["zanzibar", token, prepared["previewUrl"].rsplit("/")[-1], *its_secret(published).values()]
    assert [it for it in private if it in log.read_text()] == []
