"""The journal as OpenTelemetry's own message types decode it, and as a real journald stores it."""

import json
import os
import socket
import subprocess
import time

import pytest
from disk.workload import wait_until
from fronts import QUESTION, fetch, its_id, its_secret, journal, prepare
from google.protobuf import json_format
from loopback import Quiet, serving
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

# It runs with a /run of its own, so the machine's journal is never touched.
UNDER_JOURNALD = """
mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /var/log && mkdir -p /run/log/journal /run/systemd/journal
echo 0123456789abcdef0123456789abcdef > machine-id && mount --bind machine-id /etc/machine-id
mkdir stored && mount --bind stored /run/log/journal
mkdir /run/systemd/journald.conf.d
printf '[Journal]\\nReadKMsg=no\\nAudit=\\n' > /run/systemd/journald.conf.d/test.conf
/lib/systemd/systemd-journald &
until [ -S /run/systemd/journal/stdout ]; do sleep 0.1; done
# systemd tells a service of its stream by this variable.
systemd-cat sh -c 'JOURNAL_STREAM=$(stat -L -c %d:%i /proc/self/fd/2) "$ANSWERD" serve --data data --listen 127.0.0.1:0'
"""


class Collector(Quiet):
    """It answers with the server's `statuses` first."""

    def do_POST(self):
        request = json_format.Parse(self.read_body(), ExportLogsServiceRequest())
        is_logs = (self.path, self.headers["Content-Type"]) == ("/v1/logs", "application/json")
        status = self.server.statuses.pop(0) if self.server.statuses else 200 if is_logs else 404
        if status == 200:
            self.server.records += request.resource_logs[0].scope_logs[0].log_records
            self.server.resource = attributes_of(request.resource_logs[0].resource)
        self.send_response(status)
        self.end_headers()


@pytest.fixture
def collector():
    with serving(Collector) as server:
        server.records, server.statuses = [], []
        yield server


def attributes_of(message):
    return {it.key: getattr(it.value, it.value.WhichOneof("value")) for it in message.attributes}


def test_a_collector_gets_the_journals_own_records_with_their_redaction(start_daemon, collector):
    daemon = start_daemon(LAW_MCP_OTLP_URL=collector.url, ANSWERD_JOURNAL="bodies")
    published = daemon.call("law_publish_answer", its_id(prepare(daemon.call)))
    daemon.call("law_revoke_answer", its_secret(published))
    daemon.call("law_ask", {})
    written = journal(daemon, lambda records: len(records) == 5)
    wait_until(lambda: len(collector.records) == 5, "the export")

    assert collector.resource["service.name"] == "answerd"
    for record, line in zip(collector.records, written, strict=True):
        assert attributes_of(record) == {name: value for name, value in line.items() if name != "time"}
        assert abs(record.time_unix_nano / 1e9 - time.time()) < 600
        assert not any(secret in str(record) for secret in its_secret(published).values())
    assert [record.severity_number for record in collector.records] == [9, 9, 9, 9, 13]


def test_no_case_data_is_exported_by_default_and_a_busy_collector_is_asked_again(start_daemon, collector):
    collector.statuses = [400, 503]
    daemon = start_daemon(LAW_MCP_OTLP_URL=f"{collector.url}/v1/logs")
    daemon.call("law_packages", {})
    wait_until(lambda: "undelivered_total 1" in fetch(f"{daemon.url}/metrics", token=daemon.token).text, "the loss")
    daemon.call("law_ask", QUESTION)
    wait_until(lambda: collector.records, "the second attempt")
    assert [record.body.string_value for record in collector.records] == ["law_ask OK"]
    assert "aigul" not in str(collector.records)


def test_a_collector_that_hangs_holds_up_no_call_and_no_other_output(start_daemon):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        daemon = start_daemon(LAW_MCP_OTLP_URL=url, ANSWERD_JOURNAL="bodies")
        for _ in range(300):
            assert "packages" in daemon.call("law_packages", {"limit": 1})
        journal(daemon, lambda records: len(records) == 300)
        assert "answerd_journal_dropped_total 0" not in fetch(f"{daemon.url}/metrics", token=daemon.token).text
        daemon.stop()
    assert daemon.process.returncode == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="a journald of its own needs root")
def test_journald_can_match_the_fields(tmp_path):
    def entries(*matches):
        command = ["journalctl", "--directory", tmp_path / "stored", "--output", "json", "--all", *matches]
        return [
            json.loads(line) for line in subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
        ]

    alone = ["unshare", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
    with subprocess.Popen([*alone, "sh", "-ec", UNDER_JOURNALD], cwd=tmp_path) as process:
        try:
            wait_until(lambda: process.poll() is not None or (tmp_path / "data/daemon.url").exists(), "the daemon")
            url, token = ((tmp_path / "data" / name).read_text().strip() for name in ("daemon.url", "admin.token"))
            fetch(f"{url}/v1/tools/law_ask", QUESTION, token)
            fetch(f"{url}/v1/tools/law_packages", {})
            wait_until(lambda: entries("MCP_OUTCOME=UNAUTHENTICATED"), "the entries")
        finally:
            process.kill()

    (entry,) = entries("MCP_TOOL=law_ask")
    assert (entry["_TRANSPORT"], entry["MCP_CALLER"], entry["MCP_FRONT"]) == ("journal", "admin", "http")
    assert json.loads(entry["MESSAGE"])["MCP_CALL_ID"] == entry["MCP_CALL_ID"]
    assert len([it for it in entries() if entry["MCP_CALL_ID"] in it["MESSAGE"]]) == 1
