"""One PostgreSQL and one S3 server for the whole run, and as many empty clusters as a test asks for."""

import contextlib

import pytest
import services
from replicas import Cluster


@pytest.fixture(scope="session")
def servers():
    with services.running() as running:
        yield running


@pytest.fixture
def new_cluster(servers, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(Cluster(servers, tmp_path)))


@pytest.fixture
def cluster(new_cluster):
    return new_cluster()
