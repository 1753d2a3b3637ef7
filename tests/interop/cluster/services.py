"""A real PostgreSQL and a real S3 server (SeaweedFS), on loopback, with TLS from a throwaway CA.

    python services.py COMMAND...

runs COMMAND with the variables of `Services.environment`, stops both servers, and exits with COMMAND's code. It needs
`openssl`, `weed` on PATH, and PostgreSQL's server programs, on PATH or where Debian puts them.
"""

import contextlib
import hashlib
import hmac
import http.client
import json
import os
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.parse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

HOST = "127.0.0.1"
REGION = "us-east-1"
OWNER, READER = "answerd", "answerd_read"
NAME = "answerd"


class ServiceError(Exception):
    """A server is missing, did not start, or refused a request."""


def run(*command: str | Path, user: str | None = None, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, user=user, cwd="/", check=False)
    if done.returncode != 0:
        raise ServiceError(f"{command[0]} failed: {done.stdout}{done.stderr}")
    return done.stdout


def free_ports(count: int) -> list[int]:
    """Ports below the ephemeral range, so that no outgoing connection takes one while its server restarts."""
    ports: set[int] = set()
    while len(ports) < count:
        port = 20000 + secrets.randbelow(10000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((HOST, port))
            ports.add(port)
    return list(ports)


@contextlib.contextmanager
def frozen(pid: int) -> Iterator[None]:
    """Stops a process of this one's, and its children, so that their connections stay open and silent."""
    os.kill(pid, signal.SIGSTOP)
    children = [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    try:
        for child in children:
            os.kill(child, signal.SIGSTOP)
        yield
    finally:
        for stopped in (*children, pid):
            os.kill(stopped, signal.SIGCONT)


@dataclass(frozen=True)
class Certificates:
    """A CA, and the certificate that it issued for loopback."""

    authority: Path
    certificate: Path
    key: Path

    @classmethod
    def issue(cls, folder: Path) -> "Certificates":
        folder.mkdir()
        made, authority_key = cls(folder / "ca.pem", folder / "server.pem", folder / "server.key"), folder / "ca.key"
        request = ("openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
        run(
            *request,
            *("-subj", "/CN=answerd test CA", "-keyout", authority_key, "-out", made.authority),
            *("-addext", "keyUsage=critical,keyCertSign"),
        )
        run(
            *request,
            *("-subj", "/CN=localhost", "-keyout", made.key, "-out", made.certificate),
            *("-CA", made.authority, "-CAkey", authority_key),
            *("-addext", f"subjectAltName=DNS:localhost,IP:{HOST}", "-addext", "basicConstraints=critical,CA:FALSE"),
        )
        return made


class Server:
    """A child process that can be stopped and started again on the same files and ports."""

    def __init__(self, log: Path) -> None:
        self.log = log
        self.process: subprocess.Popen[bytes] | None = None

    def launch(self, command: list[str], probe: Callable[[], object], user: str | None = None) -> None:
        """Returns once `probe` stops raising."""
        environment = {"PATH": os.defpath, "HOME": str(self.log.parent)}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.log.parent,
                env=environment,
                user=user,
            )
        deadline = time.monotonic() + 120
        while True:
            try:
                probe()
                return
            except (ServiceError, OSError, http.client.HTTPException) as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise ServiceError(f"{command[0]} did not start: {error}\n{self.log.read_text()[-4000:]}") from None
            time.sleep(0.1)

    def end(self, how: signal.Signals) -> None:
        if self.process is not None:
            self.process.send_signal(how)
            self.process.wait()
            self.process = None


class Postgres(Server):
    def __init__(self, folder: Path, certificates: Certificates, primary: "Postgres | None" = None) -> None:
        """With `primary`, which must be running, it is that one's standby."""
        super().__init__(folder / "postgres.log")
        self.programs = self.find_programs()
        self.user = "postgres" if os.geteuid() == 0 else None
        self.data = folder / "data"
        (self.port,) = free_ports(1)
        self.password: str = primary.password if primary else secrets.token_hex(16)
        folder.mkdir(mode=0o700)
        (folder / "password").write_text(self.password)
        for path in (certificates.certificate, certificates.key):
            shutil.copy(path, folder)
        if self.user:
            for path in (folder, *folder.iterdir()):
                shutil.chown(path, self.user)
        if primary:
            flags = [f"--dbname={primary.url('postgres')}", "--write-recovery-conf", "--checkpoint=fast"]
            copy = [str(self.programs / "pg_basebackup"), "--no-sync", *flags, f"--pgdata={self.data}"]
            run("env", f"HOME={folder}", *copy, user=self.user)
        else:
            flags = ["--username=postgres", f"--pwfile={folder / 'password'}", "--encoding=UTF8", "--locale=C"]
            run(self.programs / "initdb", "--no-sync", "--auth=scram-sha-256", *flags, self.data, user=self.user)
            (self.data / "pg_hba.conf").write_text(f"hostssl all,replication all {HOST}/32 scram-sha-256\n")
        self.settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 300,
            "ssl": "on",
            "ssl_cert_file": folder / certificates.certificate.name,
            "ssl_key_file": folder / certificates.key.name,
        }

    @staticmethod
    def find_programs() -> Path:
        on_path = shutil.which("initdb")
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
        if not on_path and not debian:
            raise ServiceError("PostgreSQL's initdb was not found; install the package postgresql")
        return Path(on_path or debian[-1]).resolve().parent

    def url(self, role: str, database: str = NAME) -> str:
        return f"postgresql://{role}:{self.password}@{HOST}:{self.port}/{database}?sslmode=require"

    def sql(self, statements: str, database: str = "postgres", role: str = "postgres") -> str:
        flags = ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
        return run(self.programs / "psql", *flags, self.url(role, database), stdin=statements).strip()

    def start(self) -> None:
        flags = [f"--{name}={value}" for name, value in self.settings.items()]
        command = [str(self.programs / "postgres"), "-D", str(self.data), *flags]
        self.launch(command, lambda: self.sql("SELECT 1"), self.user)

    def stop(self) -> None:
        """An immediate shutdown: no checkpoint, so the next start recovers from the WAL as after a crash."""
        self.end(signal.SIGQUIT)

    def create_roles(self) -> None:
        self.sql(f"CREATE ROLE {OWNER} LOGIN CREATEDB PASSWORD '{self.password}'")
        self.sql(f"CREATE ROLE {READER} LOGIN PASSWORD '{self.password}'")

    def create_database(self, name: str) -> None:
        self.sql(f"CREATE DATABASE {name} OWNER {OWNER}")


class ObjectStore(Server):
    def __init__(self, folder: Path, certificates: Certificates) -> None:
        super().__init__(folder / "weed.log")
        weed = shutil.which("weed")
        if not weed:
            raise ServiceError("weed is not on PATH; install seaweedfs from conda-forge")
        self.access_key, self.secret_key = secrets.token_hex(10), secrets.token_hex(20)
        self.tls = ssl.create_default_context(cafile=certificates.authority)
        folder.mkdir(mode=0o700)
        credentials = [{"accessKey": self.access_key, "secretKey": self.secret_key}]
        identity = {"name": NAME, "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        (folder / "master.toml").write_text("[master.volume_growth]\ncopy_1 = 1\n")
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.address = f"{HOST}:{self.ports['s3.port']}"
        settings = {
            **self.ports,
            "dir": folder,
            "ip": HOST,
            "ip.bind": HOST,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 64,
            "volume.minFreeSpace": "64MiB",
            "filer.localSocket": folder / "filer.sock",
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.localSocket": folder / "s3.sock",
            "s3.port.iceberg": 0,
            "s3.cert.file": certificates.certificate,
            "s3.key.file": certificates.key,
        }
        self.command = [weed, f"-logdir={folder}", "server", *(f"-{name}={it}" for name, it in settings.items())]

    def start(self) -> None:
        self.launch(self.command, self.probe)

    def stop(self) -> None:
        self.end(signal.SIGKILL)
        # No flag moves these sockets.
        for name, port in self.ports.items():
            Path(f"/tmp/seaweedfs-{name.partition('.')[0]}-grpc-{port}.sock").unlink(missing_ok=True)

    def probe(self) -> None:
        """The port opens before a volume can take writes, so only a write shows that the server is ready."""
        if b"<Name>ready</Name>" not in self.request("GET", "/"):
            self.create_bucket("ready")
        self.request("PUT", "/ready/probe", body=b"probe")

    def create_bucket(self, name: str) -> None:
        self.request("PUT", f"/{name}")

    def keep_versions(self, bucket: str, status: str = "Enabled") -> None:
        body = f"<VersioningConfiguration><Status>{status}</Status></VersioningConfiguration>".encode()
        self.request("PUT", f"/{bucket}", {"versioning": ""}, body)

    def keys(self, bucket: str, prefix: str) -> list[str]:
        keys: list[str] = []
        while True:
            query = {"list-type": "2", "prefix": prefix} | ({"start-after": keys[-1]} if keys else {})
            page = ElementTree.fromstring(self.request("GET", f"/{bucket}", query))
            keys += [key.text or "" for key in page.iterfind("{*}Contents/{*}Key")]
            if page.findtext("{*}IsTruncated") != "true":
                return keys

    def request(self, method: str, path: str, query: dict[str, str] | None = None, body: bytes = b"") -> bytes:
        """Signs with AWS Signature Version 4."""
        stamp, content = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()), hashlib.sha256(body).hexdigest()
        headers = {"host": self.address, "x-amz-content-sha256": content, "x-amz-date": stamp}
        search = urllib.parse.urlencode(sorted((query or {}).items()), quote_via=urllib.parse.quote)
        names, scope = ";".join(headers), f"{stamp[:8]}/{REGION}/s3/aws4_request"
        canonical = [method, path, search, *(f"{name}:{value}" for name, value in headers.items()), "", names, content]
        signed = ["AWS4-HMAC-SHA256", stamp, scope, hashlib.sha256("\n".join(canonical).encode()).hexdigest()]
        signature = f"AWS4{self.secret_key}".encode()
        for part in (*scope.split("/"), "\n".join(signed)):
            signature = hmac.digest(signature, part.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.access_key}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
        )
        with contextlib.closing(http.client.HTTPSConnection(self.address, timeout=30, context=self.tls)) as connection:
            connection.request(method, f"{path}?{search}" if search else path, body, headers)
            reply = connection.getresponse()
            answer = reply.read()
        if reply.status >= 300:
            raise ServiceError(f"{method} {path}: {reply.status} {answer.decode(errors='replace')}")
        return answer


@dataclass(frozen=True)
class Services:
    certificates: Certificates
    postgres: Postgres
    s3: ObjectStore

    def credentials(self) -> dict[str, str]:
        return {
            "AWS_ACCESS_KEY_ID": self.s3.access_key,
            "AWS_SECRET_ACCESS_KEY": self.s3.secret_key,
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
        }

    def environment(self) -> dict[str, str]:
        """This process's variables, with any of its own for AWS replaced by these servers'."""
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
            **self.credentials(),
            "ANSWERD_TEST_DATABASE_URL": self.postgres.url(OWNER),
            "ANSWERD_TEST_DATABASE_READ_URL": self.postgres.url(READER),
            "ANSWERD_TEST_BUCKET_URL": f"s3://{NAME}",
            "ANSWERD_TEST_BUCKET_ENDPOINT": f"https://{self.s3.address}",
            "ANSWERD_TEST_CA_FILE": str(self.certificates.authority),
        }


@contextlib.contextmanager
def running() -> Iterator[Services]:
    """Both servers, with an empty database and an empty bucket, each named `NAME`."""
    with tempfile.TemporaryDirectory(prefix="answerd-services-") as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        # PostgreSQL's own user must be able to reach its folder inside.
        folder.chmod(0o711)
        certificates = Certificates.issue(folder / "tls")
        postgres, s3 = Postgres(folder / "postgres", certificates), ObjectStore(folder / "s3", certificates)
        for server in (postgres, s3):
            stack.callback(server.stop)
            server.start()
        postgres.create_roles()
        postgres.create_database(NAME)
        s3.create_bucket(NAME)
        yield Services(certificates, postgres, s3)


def main(command: list[str]) -> int:
    if not command:
        print(__doc__, file=sys.stderr)
        return 2
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with running() as services:
            code = subprocess.call(command, env=services.environment())
    except (ServiceError, OSError) as error:
        print(f"services.py: {error}", file=sys.stderr)
        return 1
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
