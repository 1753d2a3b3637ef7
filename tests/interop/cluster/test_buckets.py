"""Buckets that lack bulk deletes or begin to keep versions, and variables that name other places."""

import contextlib
import http.client
import secrets
import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import pytest
import services
from disk.workload import Refused

pytest_plugins = ["cluster_fixtures"]


class WithoutBulkDelete(BaseHTTPRequestHandler):
    """Passes requests on to the real service. Only a bulk delete is a POST."""

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        s3 = self.server.s3
        with contextlib.closing(http.client.HTTPSConnection(s3.address, timeout=30, context=s3.tls)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            reply = connection.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.read())

    do_GET = do_HEAD = do_PUT = do_DELETE = forward


@pytest.fixture
def plain_endpoint(servers):
    with ThreadingHTTPServer((services.HOST, 0), WithoutBulkDelete) as server:
        server.s3 = servers.s3
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{services.HOST}:{server.server_port}"
        server.shutdown()


def test_a_revoke_erases_on_a_service_without_bulk_delete(cluster, plain_endpoint):
    (node,) = cluster.start(1, ANSWERD_CLUSTER_BUCKET_ENDPOINT=plain_endpoint)
    node.revoke(node.publish())
    assert cluster.keys("bodies") == []


def test_the_setting_wins_over_variables_that_name_another_endpoint_or_a_proxy(cluster, plain_endpoint):
    with socket.create_server((services.HOST, 0)) as elsewhere:
        names = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
        variables = dict.fromkeys(names, f"http://{services.HOST}:{elsewhere.getsockname()[1]}")
        (first,) = cluster.start(1, **variables)
        second = cluster.node(first, ANSWERD_CLUSTER_BUCKET_ENDPOINT=plain_endpoint, **variables).start()
        first.publish().confirm(second)
        assert not select.select([elsewhere], [], [], 0)[0]


def test_the_databases_authority_can_be_named_as_libpq_does(cluster, plain_endpoint):
    authority = cluster.settings.pop("ANSWERD_CLUSTER_CA_FILE")
    cluster.settings["ANSWERD_CLUSTER_BUCKET_ENDPOINT"] = plain_endpoint
    assert "certificate" in cluster.node().refusal()
    for name in ("ANSWERD_CLUSTER_DATABASE_URL", "ANSWERD_CLUSTER_DATABASE_READ_URL"):
        cluster.settings[name] = cluster.settings[name].replace("=require", f"=verify-full&sslrootcert={authority}")
    assert cluster.node().try_start()


def test_content_that_versioning_keeps_is_never_reported_as_erased(cluster):
    s3, bucket = cluster.servers.s3, f"later-{secrets.token_hex(6)}"
    s3.create_bucket(bucket)
    (node,) = cluster.start(1, ANSWERD_CLUSTER_BUCKET_URL=f"s3://{bucket}")
    documents = [node.publish(), node.publish()]

    def is_kept(document):
        listed = ElementTree.fromstring(s3.request("GET", f"/{bucket}", {"versions": ""}))
        return any(document.id in key.text for key in listed.iterfind("{*}Version/{*}Key"))

    def is_reported_as_erased(document):
        with contextlib.suppress(Refused):
            node.revoke(document)
        assert node.request(document.page).status == 410
        return document.revoked

    s3.keep_versions(bucket)
    assert is_kept(documents[0])
    assert not is_reported_as_erased(documents[0])
    with pytest.raises(Refused, match="STORAGE_UNAVAILABLE"):
        node.prepare()

    s3.keep_versions(bucket, "Suspended")
    for document in documents:
        assert is_reported_as_erased(document) != is_kept(document)
