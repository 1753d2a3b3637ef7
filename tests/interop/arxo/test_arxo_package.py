"""`law_ask` against Arxo's Python package, hash for hash. The variable ARXO_WHEELS names the folder of the wheels."""

import json
import os
from pathlib import Path

import arxo
import pytest
from arxo_questions import CANONS, Questions

QUESTIONS_OF_EACH_KIND = {"truth": 30, "why_not": 15, "collect": 25, "deadline": 10, "calc": 10, "positions": 10}


@pytest.mark.parametrize("canon", CANONS, ids=lambda canon: canon.name)
def test_generated_questions_give_the_makers_result_hash(daemon, canon):
    daemon.cli("corpus", "add", *Path(os.environ["ARXO_WHEELS"]).glob("*.whl"))
    package, questions = arxo.open(canon.name, {"offline": True}), Questions(canon)
    requests = [questions.request(kind) for kind, count in QUESTIONS_OF_EACH_KIND.items() for _ in range(count)]
    results, differences = [], []
    for request in requests:
        ours = daemon.call("law_ask", request)
        try:
            theirs = their_document(package, request)
        except RuntimeError as refusal:
            code = str(refusal).partition(":")[0]
            agree = ours.get("code") == "INVALID_INPUT" and code in ours["message"]
        else:
            agree = "replayControl" in ours and ours["replayControl"]["checks"]["resultHash"] == theirs["resultHash"]
            results += [(request["kind"], result) for result in theirs["results"]]
        if not agree:
            differences.append(json.dumps({"request": request, "refusal": ours.get("message")}))
    assert not differences, f"{len(differences)} differ; the shortest is {min(differences, key=len)}"
    assert_varied(canon, results)


def their_document(package, request):
    answers = [
        {"predicate": fact["predicate"], "args": fact["args"], "state": "no" if fact.get("negated") else "yes"}
        for fact in request["facts"]
    ]
    case = {"legalTime": request["legalTime"], "answers": answers, **request["context"]}
    query = [request[field] for field in ("predicate", "args", "deadline", "term") if field in request]
    return json.loads(getattr(package, request["kind"])(*query, case).document)


def assert_varied(canon, results):
    """Equal hashes would show little if the questions all failed, or all came out the same way."""
    computed = [result for _, result in results if result["evaluationStatus"] == "COMPUTED"]
    # The engine refuses every deadline in a canon that declares no calendar of its own.
    refused_kinds = set() if canon.has_calendar else {"deadline"}
    assert {kind for kind, _ in results} == set(QUESTIONS_OF_EACH_KIND) - refused_kinds
    assert len(computed) >= 60
    assert len({result["evaluationStatus"] for _, result in results}) >= 2
    assert {result.get("truthStatus") for result in computed} >= {"TRUE_ONLY", "NEITHER"}
