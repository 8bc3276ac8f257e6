import pytest

from cli.harness import folder
from tools.benchmark.editor_client import Client

__all__ = ["folder"]


@pytest.fixture
def start(folder):
    """Starts a server in the test's folder, and checks at the end that it leaves cleanly."""
    clients = []

    def started(settings=None, **options):
        clients.append(Client(folder.path, {"debounce": 0, **(settings or {})}, **options))
        return clients[-1]

    yield started
    for client in clients:
        assert (client.stop(), client.process.returncode) == ("", 0)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    client = Client(root, {"debounce": 0}, arguments=["--no-cache"])
    yield client
    assert client.stop() == ""


@pytest.fixture
def editor(shared_server, tmp_path):
    """A running server, and a project of the test's own with two GPUs."""
    client = shared_server
    client.root = tmp_path
    (tmp_path / "placelint.toml").write_text('devices = "cpu=1,gpu=2"\n')
    yield client
    client.close_all()
    assert not client.told["window/showMessage"]
