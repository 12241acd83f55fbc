import pytest

from messaging import new_root
from tensity.catalog.files.access import confined


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := new_root(tmp_path))
    return folder


@pytest.fixture
def served(root):
    """The root, with this process confined to it as a server's worker is."""
    with confined(root):
        yield root
