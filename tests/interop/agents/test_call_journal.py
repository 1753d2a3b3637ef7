"""The call journal on the daemon's standard error."""

import datetime
import json

import pytest
from fronts import (
    QUESTION,
    caller,
    fetch,
    internal_call,
    its_id,
    its_secret,
    journal,
    new_token,
    prepare,
    quoting,
    tool_call,
)

FIELDS = {"MCP_TOOL", "MCP_CALL_ID", "caller", "front", "outcome", "durationMs", "time"}
OVER_HTTP = ["http", "mcp", "internal"]
MARKER = "zanzibar"


def at_least(count):
    return lambda records: len(records) >= count


def whole_life(daemon, front):
    """Makes six calls with the marker among the facts, and gives the secrets that passed."""
    token = new_token(daemon, name=front)
    with caller(front, daemon, token) as call:
        prepared = prepare(call, quoting(MARKER))
        published = call("law_publish_answer", its_id(prepared))
        assert fetch(prepared["previewUrl"]).status == fetch(published["publicUrl"]).status == 200
        assert call("law_ask", QUESTION | {"predicate": MARKER, "term": token})["fault"] == "input"
        assert call(MARKER, {})["code"] == "NOT_FOUND"
        assert call("law_revoke_answer", its_secret(published))["revoked"]
    return [token, prepared["preparationId"], prepared["previewUrl"].split("/")[-1], *its_secret(published).values()]


def test_one_record_for_each_call_and_no_case_data_even_at_trace_level(start_daemon):
    daemon = start_daemon("--log-level", "trace")
    assert fetch(f"{daemon.url}/healthz").status == 200
    private = [MARKER, "aigul", daemon.token, *(it for front in OVER_HTTP for it in whole_life(daemon, front))]
    records = journal(daemon, at_least(18))
    life = [
        ("law_ask", "OK"),
        ("law_prepare_answer", "OK"),
        ("law_publish_answer", "OK"),
        ("law_ask", "INVALID_INPUT"),
        ("unknown", "NOT_FOUND"),
        ("law_revoke_answer", "OK"),
    ]
    told = [(it["front"], it["caller"], it["MCP_TOOL"], it["outcome"]) for it in records]
    assert told == [(front, front, *call) for front in OVER_HTTP for call in life]
    assert len({it["MCP_CALL_ID"] for it in records}) == len(records)
    for record in records:
        assert set(record) == FIELDS and record["durationMs"] >= 0
        assert datetime.datetime.fromisoformat(record["time"]).tzinfo == datetime.UTC
    assert [it for it in private if it in daemon.log.read_text()] == []


@pytest.mark.parametrize("front", OVER_HTTP)
def test_a_call_with_a_wrong_token_is_recorded_without_a_caller(daemon, front):
    path, body = {
        "http": ("/v1/tools/law_ask", QUESTION),
        "mcp": ("/mcp", tool_call("law_ask", QUESTION)),
        "internal": ("/internal/mcp/call", internal_call("law_ask", QUESTION)),
    }[front]
    assert fetch(daemon.url + path, body, MARKER).status == 401
    daemon.call("law_packages", {})
    records = journal(daemon, lambda records: any(it["MCP_TOOL"] == "law_packages" for it in records))
    assert [(it["front"], it["caller"], it["outcome"]) for it in records[:-1]] == [(front, None, "UNAUTHENTICATED")]
    assert MARKER not in daemon.log.read_text()


def test_bodies_hold_case_data_up_to_64_kib_a_side_and_never_a_secret(start_daemon, monkeypatch):
    monkeypatch.setenv("ANSWERD_JOURNAL", "bodies")
    daemon = start_daemon()
    secrets = [daemon.token, *(it for front in OVER_HTTP for it in whole_life(daemon, front))]
    answered = daemon.call("law_ask", QUESTION)
    # Two bytes a letter, so that a cap which counted letters would show.
    for padding in "", "x":
        daemon.call("law_ask", quoting(padding + "я" * 40_000) | {"proof": True})
    first, *_, small, even, odd = journal(daemon, at_least(21))
    assert set(first) == FIELDS | {"arguments", "reply"} and MARKER in first["arguments"]
    assert (json.loads(small["arguments"]), json.loads(small["reply"])) == (QUESTION, answered)
    assert [it for it in secrets if it[-16:] in daemon.log.read_text()] == []
    sizes = [len(record[side].encode()) for record in (even, odd) for side in ("arguments", "reply")]
    assert all(63 * 1024 < size <= 64 * 1024 for size in sizes), sizes


def test_the_journal_can_be_turned_off(start_daemon, monkeypatch):
    monkeypatch.setenv("ANSWERD_JOURNAL", "off")
    daemon = start_daemon()
    assert "answer" in daemon.call("law_ask", QUESTION)
    daemon.stop()
    assert "MCP_TOOL" not in daemon.log.read_text()
