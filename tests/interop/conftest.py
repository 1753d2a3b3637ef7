"""A real daemon on loopback for each test. The variable ANSWERD names the binary."""

import json
import os
import subprocess
import time
import urllib.error
import urllib.request

import pytest


class Daemon:
    def __init__(self, folder, *flags, **variables):
        self.binary = os.environ["ANSWERD"]
        self.data = folder / "data"
        self.log = folder / "daemon.log"
        command = [self.binary, "serve", "--data", self.data, "--listen", "127.0.0.1:0", *flags]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | variables
            )
        address = self.data / "daemon.url"
        deadline = time.monotonic() + 180
        while not address.exists():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                pytest.fail(f"the daemon did not start: {self.log.read_text()}")
            time.sleep(0.05)
        self.url = address.read_text().strip()
        self.token = (self.data / "admin.token").read_text().strip()

    def call(self, tool, arguments, token=None):
        """Gives the reply, or the error object."""
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/v1/tools/{tool}", json.dumps(arguments).encode(), headers)
        try:
            with urllib.request.urlopen(request, timeout=180) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            return json.load(error)

    def cli(self, *arguments):
        """Gives what a successful command printed."""
        command = [self.binary, "--data", self.data, *arguments]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def stop(self):
        self.process.terminate()
        self.process.wait(timeout=60)


@pytest.fixture
def start_daemon(tmp_path_factory):
    """Starts a daemon with further flags of `answerd serve`, and further variables."""
    started = []

    def start(*flags, **variables):
        started.append(Daemon(tmp_path_factory.mktemp("daemon"), *flags, **variables))
        return started[-1]

    yield start
    for daemon in started:
        daemon.stop()


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()
