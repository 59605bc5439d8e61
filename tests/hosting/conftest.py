import pytest

from outlierlab.app import create_app
from outlierlab.services.hosting.settings import Settings


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def host(store):
    """Makes an app on the test's store. A second one stands for another worker, or for a restart."""
    return lambda start_file=None, **settings: create_app(Settings(data_dir=store, **settings), start_file)


@pytest.fixture
def app(host):
    return host()
