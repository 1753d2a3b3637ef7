"""Three replicas behave as one daemon, also while parts of the cluster fail."""

import contextlib
import secrets
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from constant_plugin import constant_plugin
from disk.workload import ROUTES, Load, Refused, feeding_break, wait_until
from replicas import assert_one_log, assert_verifies, down
from vouching.reading import metric, once_vouched
from vouching.witness import Witness, write_policy

pytest_plugins = ["cluster_fixtures"]

EVERY_SECOND = "* * * * * *"


def at_once(action, items):
    barrier = threading.Barrier(len(items))

    def act(item):
        barrier.wait()
        return action(item)

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(act, items))


def leaves(node):
    return int(node.request("/log/checkpoint").body.split(b"\n")[1])


def code_of(action, *arguments):
    with pytest.raises(Refused) as refused:
        action(*arguments)
    return refused.value.code


def test_publishing_on_all_at_once_gives_one_address_and_one_leaf(cluster):
    nodes = cluster.start()
    for count in range(1, 11):
        document = nodes[count % 3].prepare()
        arguments = {"preparationId": document.id}
        replies = at_once(lambda node, it=arguments: node.call("law_publish_answer", it), nodes * 2)
        assert len({(it["publicId"], it["revokeSecret"], it["publishedAt"]) for it in replies}) == 1
        assert [leaves(node) for node in nodes] == [count] * 3
    assert_verifies(nodes[0], nodes[1].publish(document))


def test_preparing_on_all_at_once_stores_one_body(cluster):
    nodes = cluster.start()
    run = nodes[0].capture()
    for count in range(1, 11):
        arguments = {"question": f"Question {count}?", "producerRuns": [run]}
        replies = at_once(lambda node, it=arguments: node.call("law_prepare_answer", it), nodes * 2)
        assert len({reply["preparationId"] for reply in replies}) == 1
        assert len(cluster.keys("bodies/prep_")) == count


def test_all_replicas_ask_one_witness_also_across_a_rotation(cluster, tmp_path):
    with contextlib.closing(Witness(tmp_path / "witness", "north.example.net")) as witness:
        policy = write_policy(tmp_path / "policy", witness)
        nodes = cluster.start(ANSWERD_WITNESS_POLICY=policy)
        witness.learn(nodes[0])
        documents = [node.publish() for node in nodes]
        once_vouched(nodes[0], documents[-1], "--policy", policy)

        nodes[0].cli("key", "rotate", "--stage")
        for node in nodes[1:]:
            shutil.copy(nodes[0].data / "keys.json", node.data)
        load = Load(nodes)
        with load.running(callers=2):
            load.advance(20)
            documents.append(nodes[1].publish())
            nodes[0].cli("key", "rotate")
            documents.append(nodes[2].publish())
            once_vouched(nodes[0], documents[-1], "--policy", policy)
        nodes[0].kill()
        documents.append(nodes[1].publish())
        for document in documents:
            once_vouched(nodes[2], document, "--policy", policy)
        wait_until(lambda: metric(nodes[1], "leaves_unwitnessed") == 0, "every leaf to be witnessed")


def test_once_revoke_returns_no_replica_serves_the_page(cluster):
    nodes = cluster.start()
    for revoker in nodes:
        document = nodes[0].publish()
        # So that each has the page in its cache.
        assert [node.request(document.page).status for node in nodes] == [200] * 3
        revoker.revoke(document)
        at_once(document.confirm, nodes)
        assert {node.request(f"{document.page}/status").json()["state"] for node in nodes} == {"revoked"}


def test_plugins_and_tokens_changed_on_one_hold_on_all(cluster, tmp_path):
    nodes = cluster.start()
    token = nodes[0].cli("token", "create", "agent", "--scope", "ask")["token"]
    assert [code_of(node.call, "greeter", {}, token) for node in nodes] == ["NOT_FOUND"] * 3

    nodes[1].cli("plugin", "add", constant_plugin(tmp_path / "greeter.wasm", "greeter"))
    assert [node.call("greeter", {}, token)["answer"]["value"] for node in nodes] == ["greeter"] * 3

    nodes[2].cli("token", "revoke", "agent")
    assert [code_of(node.call, "greeter", {}, token) for node in nodes] == ["UNAUTHENTICATED"] * 3

    nodes[0].cli("plugin", "remove", "greeter")
    assert [code_of(node.call, "greeter", {}) for node in nodes] == ["NOT_FOUND"] * 3


def test_killing_replicas_under_load_loses_nothing_and_never_forks(cluster, tmp_path):
    nodes = cluster.start(ANSWERD_SWEEP=EVERY_SECOND)
    load = Load(nodes)
    with load.running():
        for victim in nodes:
            load.advance(20)
            victim.cli("audit", victim.url, "--mirror", tmp_path / "mirror")
            victim.kill()
            load.advance(10)
            victim.start()
    assert load.refusals == []
    assert any(document.revoked for document in load.documents)
    at_once(load.confirm, nodes)
    assert_one_log(nodes, tmp_path / "mirror")
    wait_until(lambda: nodes[0].attempt("check").returncode == 0, "the sweep to finish interrupted erasures")


def test_crashing_postgres_under_load_loses_nothing_and_never_forks(cluster, tmp_path):
    nodes = cluster.start(ANSWERD_SWEEP=EVERY_SECOND)
    load = Load(nodes)
    with load.running():
        for witness in nodes:
            load.advance(20)
            witness.cli("audit", witness.url, "--mirror", tmp_path / "mirror")
            with down(cluster.servers.postgres):
                before = len(load.refusals)
                wait_until(lambda before=before: len(load.refusals) > before, "a refusal")
        load.advance(20)
    assert set(load.refusals) == {"STORAGE_UNAVAILABLE"}
    assert any(document.revoked for document in load.documents)
    at_once(load.confirm, nodes)
    assert_one_log(nodes, tmp_path / "mirror")
    wait_until(lambda: nodes[0].attempt("check").returncode == 0, "the sweep to finish interrupted erasures")


def assert_unavailable(reply):
    assert (reply.status, reply.json()["code"]) == (503, "STORAGE_UNAVAILABLE")
    assert "Retry-After" in reply.headers


def test_without_postgres_not_even_a_cached_page_is_served(cluster):
    nodes = cluster.start()
    run = nodes[0].capture()
    document = nodes[0].publish()
    assert [node.request(document.page).status for node in nodes] == [200] * 3
    with down(cluster.servers.postgres):
        for node in nodes:
            pages = [document.page + route for route in (*ROUTES, "/status")]
            for path in (*pages, document.preview, "/log/checkpoint", "/healthz"):
                assert_unavailable(node.request(path))
            assert code_of(node.prepare, run) == code_of(node.revoke, document) == "STORAGE_UNAVAILABLE"
    for node in nodes:
        assert node.request(document.page).status == 200
        node.publish().confirm(node)


def test_without_the_bucket_a_revoke_still_closes_the_page_and_is_erased_later(cluster):
    nodes = cluster.start(ANSWERD_SWEEP=EVERY_SECOND)
    run = nodes[0].capture()
    kept, withdrawn = nodes[0].publish(), nodes[0].publish()
    assert [node.request(withdrawn.page).status for node in nodes] == [200] * 3
    with down(cluster.servers.s3):
        for node in nodes:
            for route in ROUTES:
                assert_unavailable(node.request(kept.page + route))
            assert code_of(node.prepare, run) == "STORAGE_UNAVAILABLE"
        with pytest.raises(Refused) as refused:
            nodes[1].revoke(withdrawn)
        assert_unavailable(refused.value.reply)
        assert refused.value.reply.json()["effect"] == "unknown"
        assert [node.request(withdrawn.page).status for node in nodes] == [410] * 3
    body = f"{cluster.name}/bodies/{withdrawn.id}"
    wait_until(lambda: body not in cluster.keys("bodies"), "the sweep to erase the body")
    at_once(kept.confirm, nodes)


def test_facts_never_reach_postgres_and_leave_the_bucket_on_revoke(cluster):
    nodes, postgres = cluster.start(), cluster.servers.postgres
    marker = f"marker{secrets.token_hex(12)}"
    document = nodes[1].publish(nodes[0].prepare(nodes[2].capture(feeding_break(marker))))
    assert any(marker.encode() in content for content in cluster.objects().values())
    nodes[2].revoke(document)
    assert not any(marker.encode() in content for content in cluster.objects().values())
    assert cluster.keys("bodies") == []

    postgres.sql("CHECKPOINT")
    # Stopped, so that no file changes or vanishes during the search.
    with down(postgres):
        files = [path for path in postgres.data.rglob("*") if path.is_file()]

        def folders_with(needle):
            return {path.relative_to(postgres.data).parts[0] for path in files if needle in path.read_bytes()}

        # The id is stored there, which shows that the search would find the marker.
        assert folders_with(bytes.fromhex(document.publication["publicId"])) >= {"base", "pg_wal"}
        assert folders_with(marker.encode()) == set()
    assert not any(marker in path.read_text() for path in (postgres.log, *(node.log for node in nodes)))


def test_sweeps_drop_only_what_nothing_needs_while_others_prepare_and_install(cluster, tmp_path):
    nodes = cluster.start(ANSWERD_SWEEP=EVERY_SECOND)
    load, pinned, expiring = Load(nodes), [], nodes[0].publish(ttlSeconds=1)
    before = set(cluster.keys("artifacts"))
    with load.running(callers=2):
        for turn in range(12):
            installer, preparer, remover = (nodes[(turn + step) % 3] for step in range(3))
            name = f"plugin{turn}"
            installer.cli("plugin", "add", "--share", constant_plugin(tmp_path / f"{name}.wasm", name))
            if turn % 2 == 0:
                pinned.append(preparer.publish(preparer.prepare(preparer.capture({}, name))))
            remover.cli("plugin", "remove", name)
            load.advance(5)
    wait_until(lambda: len(set(cluster.keys("artifacts")) - before) <= len(pinned), "unused plugins to be dropped")
    wait_until(lambda: not any(expiring.id in key for key in cluster.keys("bodies")), "the expired body's erasure")
    assert load.refusals == []
    load.confirm(nodes[0])
    for document in pinned:
        assert_verifies(nodes[1], document)
    assert nodes[2].cli("check")["problems"] == []
    assert [event["event"] for event in nodes[0].cli("log")["events"]].count("expired") == 1


def test_a_sign_in_link_and_its_session_hold_on_all_replicas_and_end_on_all(cluster):
    nodes = cluster.start()

    def post(node, route, body, **headers):
        return node.request(f"/console/{route}", body, **{"answerd-console": "none"} | headers)

    link = {"link": nodes[0].cli("console")["url"].split("#sign-in/")[1]}
    replies = at_once(lambda node: post(node, "sign-in", link), nodes * 2)
    [reply] = [it for it in replies if it.status == 200]
    session = {"cookie": reply.headers["set-cookie"].split(";")[0], "answerd-console": reply.json()["proof"]}
    assert [post(node, "tools/law_forms", {"brief": True}, **session).status for node in nodes] == [200] * 3

    post(nodes[1], "sign-out", {}, **session)
    assert [post(node, "account", {}, **session).status for node in nodes] == [401] * 3


def test_a_correction_and_a_renewal_on_one_show_on_all(cluster):
    nodes = cluster.start()
    wrong, short = nodes[0].publish(), nodes[0].publish(ttlSeconds=3600)
    # So that each has the pages in its cache.
    assert {node.request(it.page).status for node in nodes for it in (wrong, short)} == {200}

    def correct(node):
        try:
            return node.publish(supersedes=wrong.publication["publicId"])
        except Refused as refused:
            assert refused.code == "GONE"
            return None

    [correction] = filter(None, at_once(correct, nodes))
    nodes[1].call("law_renew_answer", {"publicId": short.publication["publicId"], "ttlSeconds": 86400})
    for node in nodes:
        assert correction.page.encode() in node.request(wrong.page).body
        assert node.request(f"{wrong.page}/status").json()["state"] == "superseded"
        assert b"Renewed on" in node.request(short.page).body
    assert_verifies(nodes[2], short)
    assert nodes[2].cli("check")["problems"] == []


def test_a_batch_on_one_is_found_on_another_and_withdrawn_on_a_third(cluster, tmp_path):
    nodes = cluster.start()
    rows = [f"2026-09-01,{name} {number},1,25" for name in ("Ann", "Bo") for number in range(20)]
    header = "legalTime,the.employee,children_under_eighteen_months,child_feeding_break_minutes"
    (tmp_path / "rows.csv").write_text("\n".join([header, *rows]))
    batch = ("batch", "kz-labour-code/feeding_break_too_short", tmp_path / "rows.csv", "--out", tmp_path / "out.csv")
    assert [node.cli(*batch, "--publish")["published"] for node in nodes[:2]] == [40, 0]

    found = nodes[1].call("law_list_publications", {"text": "ANN "})["publications"]
    assert len(found) == nodes[2].cli("withdraw", "--text", "ann", "--yes")["count"] == 20
    assert {node.request(f"/a/{it['publicId']}").status for node in nodes for it in found} == {410}
    assert not any(b"Ann 1" in content for content in cluster.objects().values())
    assert nodes[0].call("law_list_publications", {"state": "published"})["total"] == 20
