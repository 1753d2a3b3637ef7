"""The operator's commands on a cluster."""

import io
import json
import shutil
import subprocess
import zipfile

import pytest
import services
from disk.workload import Load, Node, Refused, wait_until
from replicas import assert_one_log, assert_verifies

pytest_plugins = ["cluster_fixtures"]


def bundle(node, document):
    with zipfile.ZipFile(io.BytesIO(node.request(f"{document.page}/download").body)) as archive:
        # The note names the node that served it.
        return {name: archive.read(name) for name in archive.namelist() if name != "README.txt"}


def test_migrate_keeps_addresses_secrets_and_proofs(cluster, tmp_path):
    with Node(tmp_path / "embedded", tmp_path / "embedded.log") as old:
        old.start()
        kept, revoked, waiting = old.publish(), old.publish(), old.prepare()
        old.revoke(revoked)
        files, checkpoint = bundle(old, kept), old.request("/log/checkpoint").body
        old.cli("audit", old.url, "--mirror", tmp_path / "mirror")
        mover = Node(old.data, tmp_path / "mover.log", cluster.settings)
        assert mover.attempt("migrate").returncode != 0, "it moved a store that a daemon has open"
        old.stop()
        assert mover.cli("migrate")["bodies"] == 2
        assert "has moved" in old.refusal()
    assert list((old.data / "bodies").iterdir()) == []

    nodes = [cluster.node(old).start() for _ in range(3)]
    for node in nodes:
        assert (bundle(node, kept), node.request("/log/checkpoint").body) == (files, checkpoint)
        revoked.confirm(node)
    assert_verifies(nodes[0], kept)
    assert nodes[1].call("law_publish_answer", {"preparationId": kept.id})["publicId"] == kept.publication["publicId"]
    nodes[1].publish(waiting).confirm(nodes[2])
    nodes[2].revoke(kept)
    kept.confirm(nodes[0])
    assert_one_log(nodes, tmp_path / "mirror")
    assert nodes[0].cli("check")["problems"] == []


def test_repeating_a_migration_that_was_cut_short_finishes_it(cluster, tmp_path):
    with Node(tmp_path / "embedded", tmp_path / "embedded.log") as old:
        old.start()
        kept, revoked = [old.publish() for _ in range(40)], []
        old.stop()
        mover = Node(old.data, tmp_path / "mover.log", cluster.settings)
        with subprocess.Popen(mover.command("migrate"), env=mover.settings, stderr=subprocess.DEVNULL) as moving:
            wait_until(lambda: cluster.keys("bodies"), "the first bodies")
            moving.kill()
        assert "unfinished copy" in cluster.node(old).refusal()

        old.start()
        while kept[20:]:
            revoked.append(kept.pop())
            old.revoke(revoked[-1])
        old.stop()
    shutil.copytree(old.data / "bodies", tmp_path / "bodies", symlinks=True)
    mover.cli("migrate")

    # As it is when the cut comes after the old store has been marked as moved.
    shutil.copytree(tmp_path / "bodies", old.data / "bodies", symlinks=True, dirs_exist_ok=True)
    cluster.servers.s3.request("PUT", f"/{services.NAME}/{cluster.name}/artifacts/{'0' * 64}")
    assert mover.cli("migrate")["bodies"] == 20
    assert list((old.data / "bodies").iterdir()) == []
    assert len(cluster.keys("bodies/prep_")) == 20
    node = cluster.node(old).start()
    for document in kept + revoked:
        document.confirm(node)


def test_reading_a_database_with_no_store_creates_none(cluster, tmp_path):
    for command in (["check"], ["log"], ["backup", tmp_path / "backup"]):
        assert "holds no store" in cluster.node().attempt(*command).stdout
    assert (
        cluster.servers.postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", cluster.name) == ""
    )
    assert cluster.keys() == []


def test_a_rolled_back_database_does_not_serve_and_its_backup_restores(cluster, new_cluster, tmp_path):
    postgres = cluster.servers.postgres
    (node,) = cluster.start(1)
    kept, revoked = node.publish(), node.publish()
    node.stop()
    postgres.sql(f"CREATE DATABASE dump OWNER {services.OWNER} TEMPLATE {cluster.name}")
    node.start().revoke(revoked)
    node.cli("audit", node.url, "--mirror", tmp_path / "mirror")
    node.stop()
    postgres.sql(f"DROP DATABASE {cluster.name}; ALTER DATABASE dump RENAME TO {cluster.name}")

    assert "the bucket knows a log of" in cluster.node(node).refusal()
    assert revoked.id in node.attempt("backup", tmp_path / "backup").stdout
    restored = new_cluster().node()
    assert revoked.id in restored.attempt("restore", tmp_path / "backup").stdout
    restored.start().cli("release", "--all", "--yes", "--mirror", tmp_path / "mirror")
    revoked.confirm(restored)
    assert_verifies(restored, kept)
    restored.revoke(kept)


def test_log_and_check_work_with_no_replica_up_and_check_finds_damage(cluster):
    (node,) = cluster.start(1)
    document = node.publish()
    events = node.cli("log")["events"]
    assert [event["event"] for event in events[-3:]] == ["captured", "prepared", "published"]
    node.stop()
    assert node.cli("log")["events"] == events
    findings = node.cli("check")
    assert (findings["events"], findings["bodies"], findings["indexCompared"]) == (len(events), 1, True)

    cluster.servers.s3.request("PUT", f"/{services.NAME}/{cluster.name}/bodies/{document.id}", body=bytes(64))
    cluster.servers.postgres.sql("DELETE FROM answerd_rows WHERE get_byte(key, 0) = ascii('t')", cluster.name)
    done = node.attempt("check")
    problems = " ".join(json.loads(done.stdout)["problems"])
    assert done.returncode == 1 and document.id in problems and "differ from a replay" in problems
    assert node.start().request(f"{document.page}/answer.json").status == 500


def test_a_backup_under_load_restores_into_a_new_cluster(cluster, new_cluster, tmp_path):
    nodes = cluster.start()
    kept, revoked_later = nodes[0].publish(), nodes[1].publish()
    load = Load(nodes)
    with load.running(callers=2):
        load.advance(10)
        assert nodes[2].cli("backup", tmp_path / "backup")["problems"] == []
    nodes[0].revoke(revoked_later)
    assert_one_log(nodes, tmp_path / "mirror")
    origin = nodes[0].request("/keys").json()["origin"]
    restore = ("restore", tmp_path / "backup", "--keys", nodes[0].data / "keys.json")
    assert "never overwritten" in cluster.node().attempt(*restore).stdout
    cluster.close()

    second = new_cluster()
    first = second.node()
    assert first.cli(*restore)["isNewOrigin"]
    other = second.node(first.start()).start()
    assert other.request("/keys").json()["origin"] != origin
    assert [other.request(it.page).status for it in (kept, revoked_later)] == [503, 503]
    with pytest.raises(Refused, match="UNAUTHENTICATED"):
        other.call("law_packages", {}, nodes[0].token)

    assert first.cli("release", "--all", "--yes", "--mirror", tmp_path / "mirror")["stillHeld"] == 0
    assert_verifies(other, kept)
    # One that was published after the backup is unknown here.
    assert {other.request(it.page).status for it in load.documents if it.revoked} <= {404, 410}
    revoked_later.confirm(other)
    other.revoke(kept)
    assert first.cli("check")["problems"] == []


def test_a_staged_rotation_under_load_refuses_no_call(cluster, tmp_path):
    nodes = cluster.start()
    before, load = nodes[0].publish(), Load(nodes)
    assert_one_log(nodes, tmp_path / "mirror")
    with load.running(callers=2):
        staged = nodes[0].cli("key", "rotate", "--stage")["staged"]
        for node in nodes[1:]:
            shutil.copy(nodes[0].data / "keys.json", node.data)
        load.advance(5)
        assert nodes[0].cli("key", "rotate")["active"] == staged
        load.advance(10)
    assert load.refusals == []
    load.confirm(nodes[1])
    for node in nodes:
        after = node.publish()
        assert json.loads(bundle(node, after)["envelope.json"])["signatures"][0]["keyid"] == staged
    assert_verifies(nodes[1], before)
    assert_verifies(nodes[2], after)
    nodes[2].revoke(before)
    assert_one_log(nodes, tmp_path / "mirror")


def test_a_replica_that_missed_a_rotation_signs_nothing_until_it_has_the_file(cluster):
    rotated, behind = cluster.start(2)
    rotated.cli("key", "rotate")
    document = behind.prepare()
    with pytest.raises(Refused, match="STORAGE_UNAVAILABLE"):
        behind.publish(document)
    assert [node.request("/readyz").status for node in (rotated, behind)] == [200, 503]
    assert "not the ones that the log names" in cluster.node(behind).refusal()
    shutil.copy(rotated.data / "keys.json", behind.data)
    assert_verifies(rotated, behind.publish(document))


def test_the_log_of_a_migrated_folder_is_not_taken_for_the_complete_one(cluster, tmp_path):
    with Node(tmp_path / "embedded", tmp_path / "embedded.log") as old:
        old.start().cli("backup", tmp_path / "backup")
        old.stop()
    Node(old.data, tmp_path / "mover.log", cluster.settings).cli("migrate")
    target = Node(tmp_path / "restored", tmp_path / "restored.log")
    done = target.attempt("restore", tmp_path / "backup", "--keys", old.data / "keys.json", "--log", old.data / "log")
    assert done.returncode != 0 and "moved" in done.stderr
