import os

import pytest
from topics import Host, Topic

from perf.peers.mock_kafka import MockKafka

REAL_BROKERS = os.environ.get("TAPELINE_TEST_KAFKA")


@pytest.fixture(scope="session")
def shared_mock():
    """Ending one takes up to a second."""
    if REAL_BROKERS:
        pytest.skip("it needs control of the brokers")
    with MockKafka(brokers=2) as cluster:
        yield cluster


@pytest.fixture
def mock(shared_mock):
    yield shared_mock
    shared_mock.mend()


@pytest.fixture
def topic(request):
    return Topic(REAL_BROKERS or request.getfixturevalue("mock").brokers)


@pytest.fixture
def new_host(new_engine):
    """Makes hosts whose engines have not been started."""
    hosts = []

    def make():
        engine = new_engine()
        hosts.append(Host(engine, engine.data.parent))
        return hosts[-1]

    yield make
    for client in (client for host in hosts for client in host.forwarders):
        client.process.kill()
        client.process.wait()


@pytest.fixture
def host(new_host):
    host = new_host()
    host.engine.start()
    return host
