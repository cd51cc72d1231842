import pytest
from forwarding import Site
from servers import Server


@pytest.fixture
def idle_server():
    """One that has not been started."""
    server = Server()
    yield server
    server.stop()


@pytest.fixture
def server(idle_server):
    return idle_server.start()


@pytest.fixture
def idle_site(idle_engine, tmp_path):
    """One whose engine has not been started."""
    site = Site(idle_engine, tmp_path)
    yield site
    for forwarder in site.forwarders:
        forwarder.process.kill()
        forwarder.process.wait()


@pytest.fixture
def site(idle_site):
    idle_site.engine.start()
    return idle_site
