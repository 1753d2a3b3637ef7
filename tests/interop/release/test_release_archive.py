"""The archive that ANSWERD_ARCHIVE names, as a newcomer meets it: an empty folder, an empty home and no checkout."""

import json
import os
import re
import subprocess
import tarfile
import time
import tomllib
from pathlib import Path
from urllib.request import urlopen

import pytest

CHECKOUT = Path(__file__).resolve().parents[3]
# Runs the rest of a command in a mount namespace of its own, where the checkout is an empty folder.
WITHOUT_CHECKOUT = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs tmpfs "$0" && exec "$@"', CHECKOUT]


class Newcomer:
    def __init__(self, folder):
        self.archive = Path(os.environ["ANSWERD_ARCHIVE"])
        self.folder, home = folder / "work", folder / "home"
        home.mkdir()
        with tarfile.open(self.archive) as archive:
            archive.extractall(self.folder, filter="data")
        (self.unpacked,) = self.folder.iterdir()
        self.environment = {"HOME": str(home), "PATH": f"{self.unpacked}:{os.defpath}"}

    def start(self, *command, **streams):
        return subprocess.Popen(
            [*WITHOUT_CHECKOUT, *command], cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, **streams
        )

    def run(self, *command):
        """Gives what a successful command printed."""
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        try:
            output, _ = process.communicate(timeout=300)
        finally:
            process.kill()
        assert process.returncode == 0, output
        return output


@pytest.fixture
def newcomer(tmp_path):
    return Newcomer(tmp_path)


@pytest.fixture
def demo(newcomer, tmp_path):
    """The address of the page that the demo publishes."""
    log = tmp_path / "demo.log"
    with log.open("wb") as output:
        daemon = newcomer.start("answerd", "serve", "--demo", "--listen", "127.0.0.1:0", stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 300
        while not (page := re.search(r"answerd verify (\S+)\n", log.read_text())):
            assert daemon.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield page[1]
    finally:
        daemon.terminate()
        daemon.wait(timeout=60)


def test_the_checkout_is_out_of_reach(newcomer):
    assert (CHECKOUT / "Cargo.toml").exists()
    assert newcomer.run("ls", "-A", CHECKOUT) == ""


def test_it_unpacks_into_one_folder_with_all_that_is_promised(newcomer):
    version = newcomer.run("answerd", "--version").split()[1]
    assert newcomer.archive.name == f"{newcomer.unpacked.name}.tar.gz"
    assert newcomer.archive.name.startswith(f"answerd-{version}-")
    promised = ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "docs/format.md", "answerd.service", "verify.html"]
    promised += ["man/answerd.1", "man/answerd-verify.1", "completions/answerd.fish", "completions/_answerd"]
    assert [name for name in promised if (newcomer.unpacked / name).stat().st_size == 0] == []
    script = newcomer.unpacked / "completions" / "answerd.bash"
    assert "answerd" in newcomer.run("bash", "-c", 'source "$0" && complete -p answerd', script)


def test_the_demo_verifies_by_address_and_as_a_bundle(newcomer, demo):
    site = demo.partition("/a/")[0]
    for name, url in [("answer.zip", f"{demo}/download"), ("keys.json", f"{site}/keys")]:
        with urlopen(url, timeout=30) as reply:
            (newcomer.folder / name).write_bytes(reply.read())
    for source in ([demo], ["answer.zip", "--trust", "keys.json"]):
        assert "re-executed" in newcomer.run("answerd", "verify", *source).lower()


def test_a_new_plugin_carries_all_that_it_depends_on(newcomer):
    newcomer.run("answerd", "plugin", "new", "word-count")
    project = newcomer.folder / "word-count"
    assert json.loads((project / "examples.json").read_text())
    dependencies = tomllib.loads((project / "Cargo.toml").read_text())["dependencies"]
    sdk = (project / dependencies["answerd-plugin"]["path"]).resolve()
    assert sdk.is_relative_to(project) and (sdk / "src" / "lib.rs").exists()
    assert [path for path in project.rglob("*") if path.is_file() and bytes(CHECKOUT) in path.read_bytes()] == []
