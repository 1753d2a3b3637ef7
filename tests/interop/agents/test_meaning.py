"""Search by meaning, with a real model behind an OpenAI-compatible route."""

import json
import socket
from pathlib import Path

import numpy
import onnxruntime
import pytest
from disk.workload import wait_until
from fronts import QUESTION, Stdio, environment
from huggingface_hub import hf_hub_download
from loopback import Quiet, serving
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
# Model-labelled: each line is a question, and the forms that answer it.
QUESTIONS = Path(__file__).parents[2] / "data" / "form-questions.tsv"
SEARCH = {"package": "us-flsa", "query": "may the boss keep a waiter's gratuity?"}


class Embeddings(Quiet):
    def do_POST(self):
        request = json.loads(self.read_body())
        self.server.sent += request["input"]
        asked = (self.path, self.headers["Authorization"], request["model"])
        if asked != ("/v1/embeddings", "Bearer a-token", MODEL):
            self.send_error(401)
            return
        data = [{"index": index, "embedding": self.server.embed(text)} for index, text in enumerate(request["input"])]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.reply or json.dumps({"data": data[::-1]}).encode())


@pytest.fixture(scope="module")
def embed():
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def mean_of_tokens(text):
        ids = numpy.array([tokenizer.encode(text, padding=None).ids])
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        return session.run(None, inputs)[0][0].mean(axis=0).tolist()

    return mean_of_tokens


@pytest.fixture
def service(embed):
    with serving(Embeddings) as server:
        server.embed, server.sent, server.reply = embed, [], None
        server.variables = {"LAW_NEURAL_URL": server.url, "LAW_NEURAL_TOKEN": "a-token", "LAW_NEURAL_MODEL": MODEL}
        yield server


def once_active(call, tool, arguments):
    """On a busy machine, the labels may take longer than the first search waits."""
    wait_until(lambda: call(tool, arguments)["neural"]["active"], "the labels' vectors")
    return call(tool, arguments)


def test_the_appendix_finds_forms_that_the_words_do_not(start_daemon, service):
    daemon = start_daemon(**service.variables)
    found = {"by words": 0, "by meaning": 0, "by either": 0}
    lines = QUESTIONS.read_text().splitlines()
    for question, forms in (line.split("\t") for line in lines):
        reply = once_active(daemon.call, "law_forms", {"query": question, "brief": True})
        lists = (reply["forms"], reply["neural"]["matches"])
        by_words, by_meaning = (any(it["id"] in forms.split() for it in listed[:3]) for listed in lists)
        for name, is_found in zip(found, (by_words, by_meaning, by_words or by_meaning), strict=True):
            found[name] += is_found

    print(f"Among the first three, of {len(lines)}: {found}")
    assert found["by meaning"] >= 35
    assert found["by either"] >= found["by words"] + 5


def test_the_computed_reply_and_its_hashes_are_the_same_without_it(start_daemon, service):
    lexical = start_daemon().call("law_search", SEARCH)
    assert lexical.pop("neural") == {"active": False}
    with Stdio(environment(**service.variables)) as peer:
        reply = once_active(peer.call, "law_search", SEARCH)
    assert any("tips" in match["title"] for match in reply.pop("neural")["matches"][:3])
    assert reply == lexical


def test_only_queries_and_labels_are_sent_and_labels_once(start_daemon, service):
    daemon = start_daemon(**service.variables)
    daemon.call("law_ask", QUESTION)
    daemon.call("law_forms", {"brief": True})
    assert service.sent == []

    once_active(daemon.call, "law_search", SEARCH)
    signatures = daemon.call("law_packages", {"package": SEARCH["package"], "limit": 500})["signatures"]
    labels = {it["label"] for it in signatures if "predicate" in it}
    assert sorted(text for text in service.sent if text != SEARCH["query"]) == sorted(labels)


@pytest.mark.parametrize("reply", [b"<html>", b'{"data": []}', b'{"data": [{"embedding": [0, 0]}]}'])
def test_a_service_that_fails_leaves_search_lexical_until_it_is_back(service, reply):
    service.reply = reply
    with Stdio(environment(**service.variables)) as peer:
        found = peer.call("law_forms", {"query": "overtime", "brief": True})
        assert found["forms"] and not found["neural"]["active"] and "embeddings service" in found["neural"]["problem"]
        service.reply = None
        once_active(peer.call, "law_forms", {"query": "overtime", "brief": True})


def test_a_service_that_hangs_is_not_waited_for_at_each_search(start_daemon):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        daemon = start_daemon(LAW_NEURAL_URL=f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        for _ in range(3):
            assert "in time" in daemon.call("law_search", SEARCH)["neural"]["problem"]
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
