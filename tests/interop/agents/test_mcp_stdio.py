"""`answerd mcp` answers in its own process, and is careful with the daemon and with files."""

import contextlib
import json
import socket

import pytest
from fronts import QUESTION, Stdio, environment, fetch, its_id, journal, new_token, preparation_of, quoting
from loopback import Quiet, serving

STORING = [
    "law_capture_answer",
    "law_prepare_answer",
    "law_discard_preparation",
    "law_publish_answer",
    "law_revoke_answer",
    "law_list_publications",
]
CASE = {"package": "kz-labour-code@1.0.0", "legalTime": QUESTION["legalTime"], "facts": QUESTION["facts"]}
QUERY = {"kind": "truth", "predicate": QUESTION["predicate"], "args": QUESTION["args"]}
PUBLISH = ("law_publish_answer", {"preparationId": "prep_" + "0" * 32})
LONGEST_REPLY = 32 * 2**20


class Scripted(Quiet):
    """Notes each request's path in the server's `seen`, and sends its `reply`."""

    def do_POST(self):
        self.read_body()
        self.server.seen.append(self.path)
        status, headers, body = self.server.reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body)

    do_GET = do_POST


@pytest.fixture
def mock():
    with serving(Scripted) as server:
        server.seen, server.reply = [], (500, {}, b"")
        yield server


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    (root / "cases").mkdir(parents=True)
    for path, content in {"cases/case.json": CASE, "query.json": QUERY, "../outside.json": CASE}.items():
        (root / path).write_text(json.dumps(content))
    return root


@pytest.mark.parametrize("given", [None, "LAW_ANSWERS_URL", "LAW_ANSWERS_TOKEN"])
def test_without_both_variables_it_only_asks(mock, given):
    variables = {"LAW_ANSWERS_URL": mock.url, "LAW_ANSWERS_TOKEN": "unused"}
    with Stdio(environment(**{name: value for name, value in variables.items() if name == given})) as peer:
        for name in STORING:
            error = peer.call(name, {"noSuchField": 9007199254740995})
            assert (error["code"], error["fault"], error["effect"]) == ("ANSWERS_UNAVAILABLE", "system", "none")
            assert {it for it in variables if it in error["message"]} == set(variables) - {given}
        assert peer.call("law_ask", QUESTION)["answer"]["truthStatus"] == "TRUE_ONLY"
    assert mock.seen == []


def test_it_never_picks_up_the_admin_token(daemon):
    with Stdio(environment(ANSWERD_DATA=daemon.data), "--data", daemon.data) as peer:
        assert peer.call("law_list_publications", {})["code"] == "ANSWERS_UNAVAILABLE"


def test_asking_leaves_no_store_no_journal_and_no_request(mock, tmp_path):
    home, log = tmp_path / "home", tmp_path / "stderr"
    home.mkdir()
    folders = {"HOME": home, "XDG_DATA_HOME": home / "data", "XDG_CACHE_HOME": tmp_path / "cache", "TMPDIR": home}
    env = environment(mock.url, "unused", ANSWERD_JOURNAL="bodies", **folders)
    with log.open("wb") as stderr, Stdio(env, cwd=home, stderr=stderr) as peer:
        assert peer.call("law_ask", quoting("zanzibar"))["answer"]["truthStatus"] == "TRUE_ONLY"
        assert peer.call("law_packages", {})["packages"]
    assert (list(home.iterdir()), log.read_text(), mock.seen) == ([], "", [])


def test_plain_http_is_refused_beyond_loopback(mock):
    # The name can never resolve, and the proxy is our own mock, so even a broken guard sends nothing elsewhere.
    proxies = dict.fromkeys(["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"], mock.url) | {"NO_PROXY": ""}
    proxies |= {name.lower(): value for name, value in proxies.items()}
    with Stdio(environment("http://answers.invalid", "unused", **proxies)) as peer:
        error = peer.call(*PUBLISH)
        assert (error["code"], error["effect"]) == ("SERVICE_CONFIG", "none") and "https_required" in error["message"]
        assert peer.call("law_ask", QUESTION)["answer"]["truthStatus"] == "TRUE_ONLY"


@pytest.mark.parametrize("declares_length", [True, False])
def test_a_reply_is_capped_at_32_mib(mock, declares_length):
    def reply_of(size):
        mock.reply = (
            200,
            {"Content-Length": size} if declares_length else {},
            json.dumps({"structuredContent": {"revoked": False}}).encode().ljust(size),
        )
        return peer.call(*PUBLISH)

    with Stdio(environment(mock.url, "unused")) as peer:
        error = reply_of(LONGEST_REPLY + 1)
        assert (error["code"], error["effect"]) == ("ANSWERS_BAD_RESPONSE", "unknown")
        assert str(LONGEST_REPLY) in error["message"]
        assert reply_of(LONGEST_REPLY) == {"revoked": False}


def test_a_reply_that_is_not_a_daemons_is_named_and_no_redirect_is_followed(mock):
    replies = [(200, {}, b"<html>"), (502, {}, b"Bad Gateway"), (307, {"Location": "/moved"}, b""), (200, {}, b"{}")]
    with Stdio(environment(mock.url, "unused")) as peer:
        for mock.reply in replies:
            error = peer.call(*PUBLISH)
            assert (error["code"], error["effect"]) == ("ANSWERS_BAD_RESPONSE", "unknown"), mock.reply
    assert mock.seen == ["/internal/mcp/call"] * len(replies)


def test_a_daemon_that_is_down_has_done_nothing():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with Stdio(environment(f"http://127.0.0.1:{deaf.getsockname()[1]}", "unused")) as peer:
            error = peer.call(*PUBLISH)
    assert (error["code"], error["retryable"], error["effect"]) == ("ANSWERS_UNAVAILABLE", True, "none")


def test_file_arguments_are_frozen_by_content(daemon, root):
    files = {"case": "cases/case.json", "query": "cases/../query.json"}
    with Stdio(environment(daemon.url, new_token(daemon)), "--root", root) as peer:
        answered = peer.call("law_case_ask", files)
        assert answered["answer"]["truthStatus"] == "TRUE_ONLY"
        assert answered == daemon.call("law_case_ask", {"case": CASE, "query": QUERY})
        captured = peer.call("law_capture_answer", {"producer": "law_case_ask", "request": files})
        assert captured["producerControl"]["checks"] == answered["replayControl"]["checks"]

        arguments = preparation_of(answered)
        arguments["calculations"][0]["request"] = files
        published = peer.call("law_publish_answer", its_id(peer.call("law_prepare_answer", arguments)))
        document = fetch(f"{published['publicUrl']}/answer.json")
        assert document.json["calculations"][0]["request"] == {"case": CASE, "query": QUERY}
        assert "case.json" not in document.text

        (root / "cases/case.json").write_text(json.dumps(CASE | {"legalTime": "2026-09-02"}))
        assert peer.call("law_prepare_answer", arguments)["code"] == "REPLAY_MISMATCH"
    assert {it["front"] for it in journal(daemon, lambda records: len(records) == 5)[1:]} == {"internal"}


def test_file_arguments_stay_inside_the_root(mock, root):
    outside = root.parent / "outside.json"
    (root / "link.json").symlink_to(outside)
    (root / "up").symlink_to(root.parent)
    (root / "inner.json").symlink_to(root / "cases/case.json")
    paths = ["../outside.json", "cases/../../outside.json", "../absent.json", str(outside), "link.json"]
    with Stdio(environment(mock.url, "unused"), "--root", ".", cwd=root) as peer:
        for path in [*paths, "up/outside.json", "up/absent.json"]:
            request = {"case": path, "query": QUERY}
            capture = {"producer": "law_case_ask", "request": request}
            for error in peer.call("law_case_ask", request), peer.call("law_capture_answer", capture):
                assert error["code"] == "INVALID_INPUT" and "case_ask.outside_root" in error["message"], path
        assert "no file" in peer.call("law_case_ask", {"case": "absent.json", "query": QUERY})["message"]
        assert peer.call("law_case_ask", {"case": "inner.json", "query": QUERY})["answer"]["truthStatus"] == "TRUE_ONLY"
    assert mock.seen == []


def test_the_daemon_opens_no_path_that_a_caller_names(start_daemon, root, monkeypatch):
    monkeypatch.chdir(root)
    daemon = start_daemon()
    for path in "cases/case.json", str(root / "cases/case.json"):
        error = daemon.call("law_case_ask", {"case": path, "query": QUERY})
        assert (error["code"], error["path"]) == ("INVALID_INPUT", "case")
