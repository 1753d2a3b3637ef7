"""A set-up that would break a promise stops the start, and says why."""

import shutil

import pytest
import services

pytest_plugins = ["cluster_fixtures"]


def test_a_versioned_bucket_is_refused(cluster):
    cluster.servers.s3.create_bucket("versioned")
    cluster.servers.s3.keep_versions("versioned")
    assert "keeps versions" in cluster.node(ANSWERD_CLUSTER_BUCKET_URL="s3://versioned").refusal()


def test_a_replica_with_other_keys_or_none_is_refused(cluster, new_cluster):
    cluster.start(1)
    without = cluster.node()
    assert "is missing beside an existing log" in without.refusal()
    assert not (without.data / "keys.json").exists()
    (stranger,) = new_cluster().start(1)
    assert "not the ones that the log names" in cluster.node(stranger).refusal()


def test_the_owner_is_refused_as_the_read_role(cluster):
    owner = cluster.settings["ANSWERD_CLUSTER_DATABASE_URL"]
    assert "can write" in cluster.node(ANSWERD_CLUSTER_DATABASE_READ_URL=owner).refusal()


@pytest.mark.parametrize(
    "right", ["INSERT ON answerd_events", "DELETE ON answerd_rows", "UPDATE (value) ON answerd_rows"]
)
def test_a_read_role_with_any_right_to_write_is_refused(cluster, right):
    (first,) = cluster.start(1)
    cluster.servers.postgres.sql(f"GRANT {right} TO {services.READER}", cluster.name)
    assert "can write" in cluster.node(first).refusal()


def test_a_database_with_a_certificate_from_an_unknown_ca_is_refused(cluster, tmp_path):
    other = services.Certificates.issue(tmp_path / "other")
    refusal = cluster.node(ANSWERD_CLUSTER_CA_FILE=str(other.authority)).refusal()
    assert "PostgreSQL" in refusal and "certificate" in refusal
    assert cluster.servers.postgres.password not in refusal


def test_a_bucket_with_a_certificate_from_an_unknown_ca_is_refused(cluster, tmp_path):
    other = services.Certificates.issue(tmp_path / "other")
    s3 = services.ObjectStore(tmp_path / "s3", other)
    settings = {
        "ANSWERD_CLUSTER_BUCKET_URL": "s3://ready",
        "ANSWERD_CLUSTER_BUCKET_ENDPOINT": f"https://{s3.address}",
        "AWS_ACCESS_KEY_ID": s3.access_key,
        "AWS_SECRET_ACCESS_KEY": s3.secret_key,
    }
    both = shutil.copy(cluster.servers.certificates.authority, tmp_path / "both.pem")
    both.write_text(both.read_text() + other.authority.read_text())
    try:
        s3.start()
        assert "the bucket" in cluster.node(**settings).refusal()
        assert cluster.node(**settings, ANSWERD_CLUSTER_CA_FILE=str(both)).try_start()
    finally:
        s3.stop()


def test_a_schema_from_a_newer_release_is_refused(cluster):
    (first,) = cluster.start(1)
    cluster.servers.postgres.sql("INSERT INTO answerd_migrations VALUES (1000)", cluster.name)
    assert "newer release" in cluster.node(first).refusal()


def test_an_empty_database_is_refused_beside_a_bucket_in_use(cluster, new_cluster):
    """Its log would name none of the bodies and artifacts, so its sweep would erase them."""
    (first,) = cluster.start(1)
    document = first.publish()
    mistaken = new_cluster().node(first, ANSWERD_CLUSTER_BUCKET_URL=cluster.settings["ANSWERD_CLUSTER_BUCKET_URL"])
    assert "bucket" in mistaken.refusal()
    document.confirm(first)


def test_a_replica_with_another_bucket_is_refused(cluster):
    """No other replica could read or erase the bodies that it wrote."""
    (first,) = cluster.start(1)
    elsewhere = cluster.settings["ANSWERD_CLUSTER_BUCKET_URL"] + "-mistyped"
    assert "bucket" in cluster.node(first, ANSWERD_CLUSTER_BUCKET_URL=elsewhere).refusal()
