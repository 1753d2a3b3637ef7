"""The official Python client, on both transports and in every supported revision."""

import contextlib
import json

import pytest
from anyio.from_thread import start_blocking_portal
from fronts import (
    PATIENCE,
    QUESTION,
    environment,
    fetch,
    its_id,
    its_secret,
    log_size,
    new_token,
    one_daemon,
    preparation_of,
    prepare,
)
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth
from mcp.types import ElicitResult

YES = ElicitResult(action="accept", content={"publish": True})
REFUSALS = [
    ElicitResult(action="decline"),
    ElicitResult(action="cancel"),
    ElicitResult(action="accept", content={"publish": False}),
]

shared = pytest.fixture(one_daemon, scope="module")
pytestmark = pytest.mark.parametrize("transport", ["stdio", "http"])
every_revision = pytest.mark.parametrize("revision", ["2025-06-18", "2025-11-25", "2026-07-28"])
both_eras = pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])


class Person:
    """Gives these answers in turn, and remembers the questions."""

    def __init__(self, *answers):
        self.answers, self.questions = list(answers), []

    async def __call__(self, _context, params):
        self.questions.append(params.message)
        return self.answers.pop(0)


@pytest.fixture
def connect(shared, transport, revision, monkeypatch):
    is_modern = revision == "2026-07-28"
    if not is_modern:
        # The client has no option for the revision that its handshake offers.
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", revision)

    def connect(approval, person=None):
        token = new_token(shared, approval=approval)
        if transport == "stdio":
            env = environment(shared.url, token)
            server = {"server": StdioServerParameters(command=shared.binary, args=["mcp"], env=env)}
        else:
            server = {"server": f"{shared.url}/mcp", "auth": BearerAuth(token)}
        mode = "auto" if is_modern else "legacy"
        client = Client(**server, mode=mode, elicitation_callback=person, read_timeout_seconds=PATIENCE)
        stack.enter_context(portal.wrap_async_context_manager(client))
        assert client.protocol_version == revision

        def call(name, arguments, **options):
            result = portal.call(lambda: client.call_tool(name, arguments, **options))
            assert result.is_error == ("code" in result.structured_content)
            return result.structured_content

        return call

    with start_blocking_portal() as portal, contextlib.ExitStack() as stack:
        yield connect


@every_revision
def test_from_asking_to_revoking(shared, connect):
    call = connect("operator")
    answered = call("law_ask", QUESTION)
    assert answered["answer"]["truthStatus"] == "TRUE_ONLY"
    assert call("law_prepare_answer", preparation_of(answered))["calculationCount"] == 1

    captured = call("law_capture_answer", {"producer": "law_ask", "request": QUESTION})
    assert captured["producerControl"]["checks"] == answered["replayControl"]["checks"]
    run = {"id": "break", "label": "The break", "producer": "law_ask", "request": QUESTION}
    runs = [run | {"producerControl": captured["producerControl"]}]
    prepared = call("law_prepare_answer", {"question": "Is the break too short?", "producerRuns": runs})
    assert "Is the break too short?" in fetch(prepared["previewUrl"]).text

    waiting = call("law_publish_answer", its_id(prepared))
    assert waiting["code"] == "APPROVAL_REQUIRED"
    assert prepared["previewUrl"] in waiting["message"]
    assert f"answerd approve {prepared['preparationId']}" in waiting["message"]
    assert prepared["previewUrl"] in shared.cli("approve")
    shared.cli("approve", "--yes", prepared["preparationId"])

    published = call("law_publish_answer", its_id(prepared))
    assert "Is the break too short?" in fetch(published["publicUrl"]).text
    assert [it["publicId"] for it in call("law_list_publications", {})["publications"]] == [published["publicId"]]

    assert call("law_revoke_answer", its_secret(published))["revoked"] is True
    assert fetch(published["publicUrl"]).status == fetch(prepared["previewUrl"]).status == 410


@every_revision
def test_the_clients_user_approves(connect):
    person = Person(YES)
    call = connect("client", person)
    prepared = prepare(call)
    published = call("law_publish_answer", its_id(prepared, ttlSeconds=3600))
    assert fetch(published["publicUrl"]).status == 200
    assert call("law_publish_answer", its_id(prepared, ttlSeconds=3600)) == published
    [question] = person.questions
    assert prepared["previewUrl"] in question and "for 1 hour, until" in question


@both_eras
def test_anything_but_yes_leaves_it_to_the_operator(shared, connect):
    person = Person(*REFUSALS)
    call = connect("client", person)
    prepared, before = prepare(call), log_size(shared)
    for asked in range(len(REFUSALS)):
        assert call("law_publish_answer", its_id(prepared))["code"] == "APPROVAL_REQUIRED"
        assert len(person.questions) == asked + 1
    assert log_size(shared) == before
    shared.cli("approve", "--yes", prepared["preparationId"])
    assert fetch(call("law_publish_answer", its_id(prepared))["publicUrl"]).status == 200


@both_eras
def test_a_client_that_cannot_ask_waits_for_the_operator(connect):
    call = connect("client")
    assert call("law_publish_answer", its_id(prepare(call)))["code"] == "APPROVAL_REQUIRED"


@both_eras
def test_an_operator_token_never_takes_the_clients_word(shared, connect):
    person = Person(YES)
    call = connect("operator", person)
    prepared, before = prepare(call), log_size(shared)
    terms = call("law_publish_answer", its_id(prepared))["approval"]["terms"]
    unasked = call("law_publish_answer", its_id(prepared), input_responses={"publish": YES}, request_state=terms)
    assert unasked["code"] == "APPROVAL_REQUIRED"
    assert (person.questions, log_size(shared)) == ([], before)


@both_eras
def test_a_yes_covers_one_preparation_on_one_set_of_terms(shared, connect):
    call = connect("client")
    prepared, other, before = prepare(call), prepare(call), log_size(shared)
    agreed = its_id(prepared, ttlSeconds=3600)
    yes = {
        "input_responses": {"publish": YES},
        "request_state": call("law_publish_answer", agreed)["approval"]["terms"],
    }
    for changed in [{"ttlSeconds": 7200}, {"ttlSeconds": None}, {"indexable": True}, its_id(other)]:
        assert call("law_publish_answer", agreed | changed, **yes)["code"] == "APPROVAL_REQUIRED", changed
    assert log_size(shared) == before
    assert fetch(call("law_publish_answer", agreed, **yes)["publicUrl"]).status == 200


@both_eras
def test_the_user_is_asked_again_when_an_approved_ttl_changes(shared, connect):
    person = Person(REFUSALS[0], REFUSALS[0])
    call = connect("client", person)
    prepared = prepare(call)
    call("law_publish_answer", its_id(prepared, ttlSeconds=3600))
    assert json.loads(shared.cli("approve", "--yes", prepared["preparationId"], "--json"))["approved"]
    assert call("law_publish_answer", its_id(prepared, ttlSeconds=7200))["code"] == "APPROVAL_REQUIRED"
    assert "for 2 hours, until" in person.questions[1]
    assert call("law_list_publications", {})["total"] == 0
