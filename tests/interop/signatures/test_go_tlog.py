"""Go's sumdb/note and sumdb/tlog judge the log: checkpoints, tiles, and proofs of inclusion and consistency."""

import base64
import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest
from publishing import get, publish, unpack_bundle

TILE_WIDTH = 256


@pytest.fixture(scope="module")
def tlogcheck(tmp_path_factory) -> Path:
    program = tmp_path_factory.mktemp("go") / "tlogcheck"
    environment = os.environ | {"GOPATH": "/usr/share/gocode", "GO111MODULE": "off"}
    subprocess.run(["go", "build", "-o", program], cwd=Path(__file__).parent / "tlogcheck", env=environment, check=True)
    return program


@pytest.fixture
def judge(tlogcheck, daemon, tmp_path):
    """Runs tlogcheck in tmp_path, on the files that copy_log puts there."""
    key = json.loads(get(daemon, "/keys"))["keys"][-1]["verifierKey"]

    def run(*flags: str) -> str:
        command = [tlogcheck, "-key", key, "-log", "log", *flags]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
        return ran.stdout if ran.returncode == 0 else f"REJECTED {ran.stderr}"

    return run


def copy_log(daemon, folder: Path) -> int:
    """Copies the checkpoint and its tiles, and gives its size."""
    files = {"checkpoint": get(daemon, "/log/checkpoint")}
    size = size_of(files["checkpoint"])
    for kind, count in [("entries", size), ("0", size), ("1", size // TILE_WIDTH)]:
        for index, first in enumerate(range(0, count, TILE_WIDTH)):
            path = f"tile/{kind}/{index:03}" + (f".p/{count - first}" if count - first < TILE_WIDTH else "")
            files[path] = get(daemon, f"/log/{path}")
    for path, content in files.items():
        (folder / "log" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "log" / path).write_bytes(content)
    return size


def size_of(checkpoint: bytes) -> int:
    return int(checkpoint.split(b"\n")[1])


def leaf(kind: str, statement: str, time: str) -> str:
    return json.dumps({"kind": kind, "statement": statement, "time": time}, separators=(",", ":"))


def publish_leaf(bundle: Path) -> str:
    statement = base64.b64decode(json.loads((bundle / "envelope.json").read_text())["payload"])
    published_at = json.loads(statement)["predicate"]["publishedAt"]
    return leaf("publish", f"sha256:{hashlib.sha256(statement).hexdigest()}", published_at)


def with_flipped_bit(path: Path, position: int, run):
    """What `run` gives while one bit of the file is wrong."""
    original = path.read_bytes()
    altered = bytearray(original)
    altered[position] ^= 1
    path.write_bytes(altered)
    try:
        return run()
    finally:
        path.write_bytes(original)


def test_a_log_of_several_tiles_is_accepted_and_no_altered_one(daemon, judge, tmp_path):
    publications = [publish(daemon, f"Question {number}") for number in range(7)]
    old = get(daemon, "/log/checkpoint")
    (tmp_path / "old").write_bytes(old)
    publications += [publish(daemon, f"Question {number}") for number in range(7, 260)]
    size = copy_log(daemon, tmp_path)
    (tmp_path / "leaf").write_text(publish_leaf(unpack_bundle(daemon, publications[100], tmp_path / "bundle")))

    def run():
        return judge("-old", "old", "-proof", "bundle/answer.tlog-proof", "-leaf", "leaf")

    assert size > TILE_WIDTH
    assert run() == f"{size} entries\nextends {size_of(old)}\nholds entry {size - 160}\n"

    last_digit_of_size = old.index(b"\n", old.index(b"\n") + 1) - 1
    for path, position, stage in [
        ("log/checkpoint", last_digit_of_size, "checkpoint"),
        ("log/tile/0/000", 40, "tiles"),
        (f"log/tile/0/001.p/{size - TILE_WIDTH}", 0, "tiles"),
        ("log/tile/1/000.p/1", 0, "tiles"),
        ("log/tile/entries/000", 50, "tiles"),
        ("old", last_digit_of_size, "old checkpoint"),
        ("leaf", 50, "proof"),
        ("bundle/answer.tlog-proof", len("c2sp.org/tlog-proof@v1\nindex 10"), "proof"),
        ("bundle/answer.tlog-proof", len("c2sp.org/tlog-proof@v1\nindex 100\n") + 5, "proof"),
    ]:
        assert with_flipped_bit(tmp_path / path, position, run).startswith(f"REJECTED {stage}: "), path


def test_a_log_that_was_rolled_back_is_rejected(daemon, judge, tmp_path):
    publish(daemon, "Before the copy")
    size = copy_log(daemon, tmp_path)
    publish(daemon, "After the copy")
    (tmp_path / "old").write_bytes(get(daemon, "/log/checkpoint"))
    assert judge() == f"{size} entries\n"
    assert judge("-old", "old").startswith("REJECTED consistency: ")


def test_the_proof_of_a_revocation_is_accepted_for_that_leaf_only(daemon, judge, tmp_path):
    publication = publish(daemon, "To be revoked")
    daemon.call("law_revoke_answer", {name: publication[name] for name in ["publicId", "revokeSecret"]})
    status = json.loads(get(daemon, f"/a/{publication['publicId']}/status"))
    size = copy_log(daemon, tmp_path)
    (tmp_path / "proof").write_text(status["proof"])

    (tmp_path / "leaf").write_text(leaf("revoke", status["statement"], status["closedAt"]))
    assert judge("-proof", "proof", "-leaf", "leaf") == f"{size} entries\nholds entry {size - 1}\n"
    (tmp_path / "leaf").write_text(leaf("expire", status["statement"], status["closedAt"]))
    assert judge("-proof", "proof", "-leaf", "leaf").startswith("REJECTED proof: ")
