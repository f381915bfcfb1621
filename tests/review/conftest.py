import pytest
from support.desk import Desk


@pytest.fixture
def desk(project, monkeypatch):
    return Desk(project, monkeypatch)
