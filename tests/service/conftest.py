import pytest

from tests.service.servers import S3, Redis, running


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with running(S3(tmp_path_factory.mktemp("s3"))) as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The server, with the environment that leads a crawl to it."""
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return s3_server


@pytest.fixture
def redis(tmp_path_factory):
    with running(Redis(tmp_path_factory.mktemp("redis"))) as server:
        yield server
