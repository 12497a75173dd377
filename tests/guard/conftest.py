import pytest

from support.world import World


@pytest.fixture(scope="session")
def worlds(tmp_path_factory):
    """Shared by the tests that change nothing in them."""
    return {state: World(tmp_path_factory.mktemp(state), state == "dirty") for state in ("clean", "dirty")}


@pytest.fixture
def world(tmp_path):
    """A dirty world for one test to change."""
    made = World(tmp_path, dirty=True)
    with made.entered():
        yield made
