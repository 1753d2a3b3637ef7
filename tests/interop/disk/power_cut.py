"""Cuts the power under a loaded daemon, again and again, and confirms that it kept its word.

    sudo ANSWERD=target/release/answerd python3 tests/interop/disk/power_cut.py --rounds 40

The data folder is on an ext4 loop image. A round kills the daemon and copies the image while it is still mounted, so
the copy lacks whatever was only in that file system's page cache. The next round runs on the copy. Every second cut
comes straight after a revoke's reply. It needs root, Python 3.12 and mkfs.ext4.
"""

import argparse
import contextlib
import random
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workload import Load, Node, wait_until

UNSYNCED = b"written and never synced"


@dataclass(frozen=True)
class Outcome:
    cuts: int
    lossy_cuts: int
    prepared: int
    published: int
    revoked: int


@contextlib.contextmanager
def mounted(point: Path, *source: str | Path) -> Iterator[None]:
    point.mkdir(exist_ok=True)
    subprocess.run(["mount", *source, point], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", point], check=True)


def make_image(image: Path, mebibytes: int) -> None:
    with image.open("wb") as file:
        file.truncate(mebibytes << 20)
    features = "lazy_itable_init=0,lazy_journal_init=0"
    subprocess.run(["mkfs.ext4", "-q", "-m", "0", "-b", "4096", "-i", "8192", "-E", features, image], check=True)


def load_and_kill(node: Node, load: Load, control: Path, after_revoke: bool) -> None:
    def cut() -> None:
        control.write_bytes(UNSYNCED)
        node.kill()

    with load.running():
        load.advance(random.randint(5, 40))
        if after_revoke:
            load.after_revoke = cut
            wait_until(lambda: node.process and node.process.returncode is not None, "a revoke")
            load.after_revoke = lambda: None
        else:
            cut()


def confirm_recovery(node: Node, load: Load, mirror: Path) -> None:
    # Before the start, whose sweep would hide a body that came back.
    back = [it.id for it in load.documents if it.revoked and (node.data / "bodies" / it.id).exists()]
    assert not back, f"erased bodies are back: {back}"
    node.start()
    load.confirm(node)
    assert node.cli("audit", node.url, "--mirror", mirror)["outcome"] == "consistent"
    assert not load.refusals, load.refusals


def run(folder: Path, rounds: int) -> Outcome:
    image, copy, disk = folder / "disk.img", folder / "copy.img", folder / "disk"
    make_image(image, 512)
    node = Node(disk / "data", folder / "daemon.log")
    load, lossy_cuts = Load([node]), 0
    for cuts in range(rounds + 1):
        # The long commit interval keeps ext4 from saving on its own what the daemon did not sync.
        with mounted(disk, "-o", "loop,commit=600", image), node:
            if cuts > 0:
                control = disk / f"control-{cuts - 1}"
                lossy_cuts += not control.exists() or control.read_bytes() != UNSYNCED
            confirm_recovery(node, load, folder / "mirror")
            if cuts == rounds:
                node.stop()
                assert node.cli("check")["indexCompared"]
                break
            load_and_kill(node, load, disk / f"control-{cuts}", after_revoke=cuts % 2 == 1)
            subprocess.run(["cp", "--sparse=always", image, copy], check=True)
        copy.replace(image)
    published, revoked = sum(bool(it.publication) for it in load.documents), sum(it.revoked for it in load.documents)
    return Outcome(rounds, lossy_cuts, len(load.documents), published, revoked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=40)
    rounds = parser.parse_args().rounds
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="answerd-power-cut-") as folder:
        outcome = run(Path(folder), rounds)
    print(f"{outcome.cuts} power cuts, of which {outcome.lossy_cuts} dropped an unsynced control file.")
    print(f"Kept: all {outcome.prepared} prepares, {outcome.published} publishes and {outcome.revoked} revokes.")


if __name__ == "__main__":
    main()
