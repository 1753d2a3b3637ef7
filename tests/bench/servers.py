"""The daemon and nginx, on loopback, and what the kernel knows of them."""

import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from harness import CACHE, PATIENCE, TARGET, Failure, Json, require

BINARY = os.environ.get("ANSWERD", str(TARGET / "release/answerd"))


class Daemon:
    """`answerd serve` with the default settings, but for the variables in `settings`."""

    def __init__(self, data: Path, settings: dict[str, str] | None = None, token: str = "") -> None:
        self.data, self.token = data, token
        self.settings = {"ANSWERD_CACHE_DIR": str(CACHE), **(settings or {})}

    def __enter__(self) -> Self:
        self.start()
        try:
            limits = ["--approval=none", "--calls-per-minute=0", "--quota=1TiB"]
            self.token = (
                self.token or self.cli("token", "create", "bench", "--scope=ask,prepare,publish", *limits)["token"]
            )
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        address, log = self.data / "daemon.url", self.data.with_suffix(".log")
        address.unlink(missing_ok=True)
        command = [BINARY, "serve", "--data", str(self.data), "--listen", "127.0.0.1:0"]
        with log.open("wb") as out:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, env=self.settings
            )
        try:
            wait_until(lambda: address.exists() or self.process.poll() is not None)
            require(address.exists(), f"the daemon did not start: {log.read_text()}")
        except BaseException:
            self.stop()
            raise
        self.url = address.read_text().strip()

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def crash(self) -> None:
        self.process.kill()
        self.process.wait()

    def first_page(self, path: str, settings: dict[str, str] | None = None) -> float:
        """With it stopped: the seconds from a start until it has served this page. That process is then killed."""
        port = free_port()
        command = [BINARY, "serve", "--data", str(self.data), "--listen", f"127.0.0.1:{port}"]
        environment = self.settings | (settings or {})
        started = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
        ) as process:
            try:
                while not serves(port, path):
                    require(process.poll() is None, "the daemon did not start")
                    time.sleep(0.001)
                return time.perf_counter() - started
            finally:
                process.kill()

    def cli(self, *arguments: str | Path) -> Json:
        command = [BINARY, "--json", "--data", str(self.data), *map(str, arguments)]
        done = subprocess.run(command, input="", capture_output=True, text=True, env=self.settings, check=False)
        require(done.returncode == 0, done.stdout + done.stderr)
        result: Json = json.loads(done.stdout)
        return result

    def call(self, tool: str, arguments: Json) -> Json:
        reply: Json = json.loads(fetch(f"{self.url}/v1/tools/{tool}", self.token, json.dumps(arguments).encode()))
        return reply

    def metrics(self) -> dict[str, float]:
        """Those without labels."""
        text = fetch(f"{self.url}/metrics", (self.data / "admin.token").read_text().strip()).decode()
        return {name: float(value) for name, value in re.findall(r"^answerd_(\w+) (\S+)$", text, re.MULTILINE)}

    def memory(self) -> int:
        """The resident set, in bytes."""
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def peak_memory(self) -> int:
        """The most that has been resident since its start, in bytes."""
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) << 10


@contextlib.contextmanager
def nginx(folder: Path, page: bytes) -> Iterator[tuple[str, int]]:
    """Serves the page from a file. Gives its address, and the id of nginx's main process."""
    port = free_port()
    folder.mkdir()
    (folder / "page.html").write_bytes(page)
    temporary = " ".join(f"{name}_temp_path .;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(f"""
        {"user root;" if os.geteuid() == 0 else ""} daemon off; pid nginx.pid; worker_processes auto; events {{}}
        http {{
            access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000000; {temporary}
            server {{ listen 127.0.0.1:{port} reuseport; root .; }}
        }}""")
    with subprocess.Popen(["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            url = f"http://127.0.0.1:{port}/page.html"
            require(process.poll() is None and fetch(url) == page, "nginx does not serve the page")
            yield url, process.pid
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def serves(port: int, path: str) -> bool:
    """False while nothing listens there."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        try:
            connection.request("GET", path)
        except ConnectionRefusedError:
            return False
        status = connection.getresponse().status
    require(status == 200, f"{path} gave {status}")
    return True


def cpu_seconds(process: int) -> float:
    """What a process and its children have used, from the clock that `clock_getcpuclockid` would name."""
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return time.clock_gettime(~process << 3 | 2) + sum(cpu_seconds(int(child)) for child in children)


def fetch(url: str, token: str = "", body: bytes | None = None) -> bytes:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"} if token else {}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url, body, headers), timeout=PATIENCE) as reply:
            return bytes(reply.read())
    except urllib.error.HTTPError as error:
        raise Failure(f"{url} gave {error.code}: {error.read().decode()[:500]}") from None


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        require(time.monotonic() < deadline, f"waited {PATIENCE} s in vain")
        time.sleep(0.005)
