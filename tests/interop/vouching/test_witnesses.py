"""Checkpoints are cosigned by litewitness, which also shows when a store has been rolled back."""

import contextlib
import shutil

import pytest
from cluster.services import frozen
from disk.workload import PATIENCE, Node, wait_until
from vouching.reading import metric, once_vouched, verify
from vouching.witness import Witness, write_policy


@pytest.fixture
def new_witness(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda name: stack.enter_context(contextlib.closing(Witness(tmp_path / name, f"{name}.example.net")))


@pytest.fixture
def witness(new_witness):
    return new_witness("north")


@pytest.fixture
def policy(witness, tmp_path):
    return write_policy(tmp_path / "policy", witness)


@pytest.fixture
def node(witness, policy, tmp_path):
    with Node(tmp_path / "data", tmp_path / "daemon.log", {"ANSWERD_WITNESS_POLICY": policy}) as node:
        witness.learn(node.start())
        yield node


def put_back(node, copy):
    shutil.rmtree(node.data)
    shutil.copytree(copy, node.data, symlinks=True)


def test_each_bundle_proves_against_the_first_cosigned_checkpoint_that_covers_it(node, witness, policy):
    assert node.request("/keys").json()["origin"].startswith("answerd/log-")
    first = node.publish()
    dating = once_vouched(node, first, "--policy", policy)
    assert list(dating) == ["witnessed"]
    assert dating["witnessed"]["names"] == witness.name

    for count in (1, 5):
        once_vouched(node, [node.publish() for _ in range(count)][-1], "--policy", policy)
    assert once_vouched(node, first, "--policy", policy) == dating
    assert verify(node, node.url + first.page) == (0, dict.fromkeys(["witnessesUnchecked", "publishersWord"]))
    assert node.cli("check")["problems"] == []


def test_a_rotation_cuts_off_no_witness_not_even_for_the_pages_just_before_it(node, witness, policy):
    witness.stop()
    documents = [node.publish()]
    for _ in range(2):
        node.cli("key", "rotate")
        documents.append(node.publish())
    witness.start()
    for document in documents:
        assert "witnessed" in once_vouched(node, document, "--policy", policy)


def test_after_a_compromise_a_witness_can_be_given_a_key_that_the_thief_lacks(node, witness, policy):
    stolen = node.cli("key", "witness")["verifierKey"]
    node.cli("key", "rotate", "--compromised")
    assert witness.learn(node) != stolen
    witness.forget(stolen)
    once_vouched(node, node.publish(), "--policy", policy)


def test_a_witness_that_hangs_holds_up_nothing_shows_in_the_metrics_and_is_asked_again(node, witness, policy):
    once_vouched(node, node.publish(), "--policy", policy)
    failures = metric(node, "vouching_failures_total")
    with frozen(witness.process.pid):
        document = node.publish()
        wait_until(lambda: metric(node, "leaves_unwitnessed") == 1, "the wait to show")
        assert metric(node, "vouching_failures_total") > failures
        page = node.url + document.page
        assert verify(node, page) == (0, {"publishersWord": None})
        assert verify(node, page, "--policy", policy) == (3, dict.fromkeys(["notWitnessed", "publishersWord"]))
        node.stop()
        node.start()
    once_vouched(node, document, "--policy", policy)
    wait_until(lambda: metric(node, "leaves_unwitnessed") == 0, "the wait to end")


def test_a_second_witness_is_told_of_the_log_and_joins(node, witness, new_witness, tmp_path):
    earlier = node.publish()
    once_vouched(node, earlier, "--policy", write_policy(tmp_path / "policy", witness))
    second = new_witness("south")
    both = write_policy(tmp_path / "policy", witness, second)
    node.stop()
    later = node.start().publish()
    assert node.cli("key", "witness")["verifierKey"] in node.log.read_text().rpartition(second.name)[2]
    assert verify(node, node.url + earlier.page, "--policy", both)[0] == 3

    second.learn(node)
    for document in (later, earlier):
        assert once_vouched(node, document, "--policy", both)["witnessed"]["names"] == f"{witness.name}, {second.name}"


def test_an_old_copy_does_not_start_when_only_a_witness_knows_better(node, policy, tmp_path):
    node.stop()
    shutil.copytree(node.data, tmp_path / "copy", symlinks=True)
    once_vouched(node, node.start().publish(), "--policy", policy)
    node.stop()

    put_back(node, tmp_path / "copy")
    shutil.rmtree(node.marks)
    refusal = node.refusal()
    assert "has cosigned a log of 1 leaves, and this one has 0" in refusal
    assert "answerd backup" in refusal


@pytest.mark.parametrize("leaves", [2, 3])
def test_a_copy_that_has_forked_while_the_witness_was_away_stops_when_that_is_back(
    node, witness, policy, tmp_path, leaves
):
    node.publish()
    node.stop()
    shutil.copytree(node.data, tmp_path / "copy", symlinks=True)
    once_vouched(node, node.start().publish(), "--policy", policy)
    node.stop()

    put_back(node, tmp_path / "copy")
    shutil.rmtree(node.marks)
    witness.stop()
    node.start()
    for _ in range(leaves - 1):
        node.publish()
    witness.start()
    assert node.process.wait(PATIENCE) == 1
    assert "has cosigned another log of 2 leaves" in node.output()
    witness.stop()
    assert "if that no longer holds, delete" in node.refusal()
