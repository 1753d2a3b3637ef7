"""The real binary on file systems that fill up or lose power. Mounting them needs root."""

import errno
import itertools
import os

import power_cut
import pytest
from workload import ROUTES, Node, Refused, wait_until

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="mounting a file system needs root")


@pytest.fixture(params=["tmpfs", "ext4"])
def small_disk(request, tmp_path):
    if request.param == "tmpfs":
        source = ["-t", "tmpfs", "-o", "size=48m", "tmpfs"]
    else:
        power_cut.make_image(tmp_path / "disk.img", 64)
        source = ["-o", "loop", tmp_path / "disk.img"]
    with power_cut.mounted(tmp_path / "disk", *source):
        yield tmp_path / "disk"


def fill(disk):
    """Takes every free block, also those that ext4 gives back once delayed writes are placed."""
    with (disk / "filler").open("ab", buffering=0) as filler:
        for size in (1 << 20, 4096, 4096):
            with pytest.raises(OSError) as failure:
                for _ in itertools.count():
                    filler.write(bytes(size))
            assert failure.value.errno == errno.ENOSPC
            os.fsync(filler.fileno())


def assert_serves_and_refuses_writes(node, documents, run):
    for document in documents:
        document.confirm(node)
    assert [node.request(documents[0].page + route).status for route in (*ROUTES, "/status")] == [200] * 4
    assert node.request("/log/checkpoint").status == 200
    with pytest.raises(Refused) as refused:
        node.prepare(run)
    reply = refused.value.reply
    assert (reply.status, refused.value.code, reply.json()["effect"]) == (503, "STORAGE_UNAVAILABLE", "none")
    assert "Retry-After" in reply.headers
    assert node.request("/readyz").status == 503


def can_publish(node, run, documents):
    try:
        documents.append(node.publish(node.prepare(run)))
    except Refused as refusal:
        assert refusal.code == "STORAGE_UNAVAILABLE"
        return False
    return True


@pytest.mark.parametrize("restart", ["none", "stop", "kill"])
def test_a_full_disk_keeps_pages_and_revokes_and_recovers(small_disk, tmp_path, restart):
    with Node(small_disk / "data", tmp_path / "daemon.log") as node:
        run = node.start().capture()
        documents = [node.publish(node.prepare(run)) for _ in range(3)]
        fill(small_disk)
        assert_serves_and_refuses_writes(node, documents, run)
        node.revoke(documents[1])
        assert not (node.data / "bodies" / documents[1].id).exists()

        if restart != "none":
            getattr(node, restart)()
            fill(small_disk)
            node.start()
        fill(small_disk)
        assert_serves_and_refuses_writes(node, documents, run)
        node.revoke(documents[2])

        (small_disk / "filler").unlink()
        wait_until(lambda: can_publish(node, run, documents), "writes to work again")
        node.stop()
        findings = node.cli("check")
        assert (findings["problems"], findings["indexCompared"], findings["bodies"]) == ([], True, 2)
        node.start()
        for document in documents:
            document.confirm(node)


def test_the_operator_keeps_a_way_in_when_the_admin_token_is_revoked_on_a_full_disk(small_disk, tmp_path):
    with Node(small_disk / "data", tmp_path / "daemon.log") as node:
        document = node.start().publish()
        fill(small_disk)
        assert "STORAGE_UNAVAILABLE" in node.attempt("token", "revoke", "admin").stdout

        node.kill()
        fill(small_disk)
        listed = node.start().call("law_list_publications", {})["publications"]
        assert [page["publicId"] for page in listed] == [document.publication["publicId"]]


def test_power_cuts_lose_nothing_acknowledged_and_bring_back_nothing_revoked(tmp_path):
    outcome = power_cut.run(tmp_path, rounds=4)
    assert outcome.lossy_cuts > 0, "no cut dropped an unsynced write, so the cuts show nothing"
    assert outcome.published > outcome.revoked >= 2
    assert not os.path.ismount(tmp_path / "disk")
