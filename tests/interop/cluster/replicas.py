"""Replicas on a database and a bucket prefix of their own."""

import contextlib
import json
import secrets
import shutil

import services
from disk.workload import Node


class Cluster:
    def __init__(self, servers, folder):
        self.servers, self.folder, self.name = servers, folder, f"test_{secrets.token_hex(6)}"
        self.nodes = []
        servers.postgres.create_database(self.name)
        self.settings = {
            **servers.credentials(),
            "ANSWERD_CLUSTER_DATABASE_URL": servers.postgres.url(services.OWNER, self.name),
            "ANSWERD_CLUSTER_DATABASE_READ_URL": servers.postgres.url(services.READER, self.name),
            "ANSWERD_CLUSTER_BUCKET_URL": f"s3://{services.NAME}/{self.name}",
            "ANSWERD_CLUSTER_BUCKET_ENDPOINT": f"https://{servers.s3.address}",
            "ANSWERD_CLUSTER_CA_FILE": str(servers.certificates.authority),
        }

    def node(self, like=None, **settings):
        """A replica that is not started, with its own copy of the keys and the admin token of `like`."""
        data = self.folder / f"{self.name}-{len(self.nodes)}"
        data.mkdir()
        for name in ("keys.json", "admin.token") if like else ():
            shutil.copy(like.data / name, data)
        self.nodes.append(Node(data, data.with_suffix(".log"), self.settings | settings))
        return self.nodes[-1]

    def start(self, count=3, **settings):
        first = self.node(**settings).start()
        return [first, *(self.node(first, **settings).start() for _ in range(count - 1))]

    def keys(self, folder=""):
        return self.servers.s3.keys(services.NAME, f"{self.name}/{folder}")

    def objects(self):
        """The content of each object, by its key."""
        return {key: self.servers.s3.request("GET", f"/{services.NAME}/{key}") for key in self.keys()}

    def marked_events(self):
        """How long the bucket knows the log to be."""
        return json.loads(self.servers.s3.request("GET", f"/{services.NAME}/{self.name}/mark"))["events"]

    def kill(self):
        for node in self.nodes:
            node.kill()

    def close(self):
        self.kill()
        # PostgreSQL syncs every database's files after a crash, so leftovers would slow the later tests.
        self.servers.postgres.sql(f"DROP DATABASE IF EXISTS {self.name} WITH (FORCE)")


@contextlib.contextmanager
def down(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def assert_verifies(node, document):
    """Exit code 0 means intact, signed by the site's key, logged, re-executed and standing."""
    trust = node.log.with_suffix(".trust")
    trust.write_bytes(node.request("/keys").body)
    node.cli("verify", node.url + document.page, "--trust", trust)


def assert_one_log(nodes, mirror):
    """Every replica extends what the mirror has seen, and all sign the same checkpoint."""
    for node in nodes:
        assert node.cli("audit", node.url, "--mirror", mirror)["outcome"] == "consistent"
    assert len({node.request("/log/checkpoint").body for node in nodes}) == 1
