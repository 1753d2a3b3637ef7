"""The tools' schemas, and calls and replies against them, as an outside validator judges them."""

import json
import os
import subprocess
import uuid
from pathlib import Path

import pytest
from fronts import QUESTION, its_id, its_secret, new_token, one_daemon, preparation_of, prepare, rpc
from jsonschema import Draft202012Validator

CHECKOUT = Path(__file__).parents[3]
EXAMPLES = CHECKOUT / "tests" / "data" / "producers"
# No bundled package answers these.
OF_ADDED_PACKAGES = {
    "js_run": {"package": "word-count", "input": {"text": "to be"}},
    "publicodes_evaluate": {
        "package": "modele-social",
        "date": "2026-03-01",
        "situation": {"salarié . contrat . salaire brut": "3000 €/mois"},
        "evaluate": ["salarié . coût total employeur"],
    },
    "sheet_calculate": {"package": "fees", "inputs": {}, "date": "2026-03-01"},
}

shared = pytest.fixture(one_daemon, scope="module")


@pytest.fixture(scope="module", params=["mcp", "stdio"])
def peer(request, shared):
    with rpc(request.param, shared, new_token(shared, "ask,prepare,publish,admin")) as peer:
        yield peer


def test_every_schema_is_valid(peer):
    tools = peer.tools()
    assert "law_ask" in tools
    for tool in tools.values():
        Draft202012Validator.check_schema(tool["inputSchema"])
        Draft202012Validator.check_schema(tool["outputSchema"])


def checked_call(peer, tool, arguments):
    Draft202012Validator(tool["inputSchema"]).validate(arguments)
    reply = peer.call(tool["name"], arguments)
    assert "code" not in reply, (tool["name"], reply)
    Draft202012Validator(tool["outputSchema"]).validate(reply)
    return reply


def test_calls_and_replies_fit_their_schemas(peer, shared):
    tools, called = peer.tools(), set()

    def call(name, arguments):
        called.add(name)
        return checked_call(peer, tools[name], arguments)

    for examples in EXAMPLES.glob("*.json"):
        call(examples.stem, json.loads(examples.read_text())[0]["request"] | {"proof": True})
    package = {"package": QUESTION["package"]}
    call("law_explain", QUESTION)
    call("law_search", package | {"query": "feeding break"})
    call("law_rules", package | {"predicate": QUESTION["predicate"], "contract": True})
    call("law_sources", package)
    call("law_screen", {name: QUESTION[name] for name in ("package", "legalTime", "facts")})
    call("law_forms", package | {"query": "feeding break", "brief": True})
    call("law_forms", {"id": "us-flsa/wages_short"})
    call("law_ask_form", {"form": "us-flsa/federal_minimum_wage", "values": {"legalTime": "2024-06-03"}})
    call("law_answer_capabilities", {})
    call("law_answer_capabilities", {"producer": "law_finit"})
    call("law_packages", call("law_packages", {"limit": 1})["next"])
    call("law_packages", package)
    call("law_capture_answer", {"producer": "law_ask", "request": QUESTION})
    call("law_prepare_answer", preparation_of(call("law_ask", QUESTION)) | {"dryRun": True})
    call("law_discard_preparation", its_id(prepare(call)))
    prepared = prepare(call)
    call("law_publish_answer", its_id(prepared, dryRun=True))
    published = call("law_publish_answer", its_id(prepared, ttlSeconds=3600))
    call("law_list_publications", {})
    call("law_renew_answer", {"publicId": published["publicId"], "ttlSeconds": 7200})
    call("law_revoke_answer", its_secret(published))

    form = {"form": "us-flsa/federal_minimum_wage"}
    rows = call("law_read_batch", form | {"csv": "reference,legalTime\nfile 1,2024-06-03"})["rows"]
    cases = form | {"cases": [row["case"] for row in rows]}
    call("law_ask_batch", cases)
    ids = [outcome["preparationId"] for outcome in call("law_prepare_batch", cases)["outcomes"]]
    call("law_publish_batch", {"preparationIds": ids})
    call("law_list_publications", {"text": "file 1"})
    call("law_withdraw_answers", {"reference": "file 1"})
    leaving = uuid.uuid4().hex
    new_token(shared, name=leaving)
    call("law_replace_token", {"name": leaving})
    assert called == tools.keys() - OF_ADDED_PACKAGES.keys()


def test_the_producers_of_added_packages_fit_their_schemas(daemon, tmp_path):
    subprocess.run([daemon.binary, "plugin", "new", "word-count", "--lang", "js"], cwd=tmp_path, check=True)
    daemon.cli("plugin", "add", tmp_path / "word-count")
    daemon.cli("corpus", "add", CHECKOUT / "plugins" / "examples" / "fees.xlsx")
    daemon.cli("corpus", "add", *sorted(Path(os.environ["NPM_MODELS"]).glob("*.tgz")))
    with rpc("mcp", daemon, daemon.token) as peer:
        tools = peer.tools()
        for name, request in OF_ADDED_PACKAGES.items():
            reply = checked_call(peer, tools[name], request | {"proof": True})
            assert reply["answer"]["evaluationStatus"] == "COMPUTED", reply


def test_an_error_fits_the_output_schema_too(peer):
    for name, tool in peer.tools().items():
        error = peer.call(name, {"noSuchField": 1})
        assert (error["code"], error["fault"], error["effect"]) == ("INVALID_INPUT", "input", "none"), name
        Draft202012Validator(tool["outputSchema"]).validate(error)
