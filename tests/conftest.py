"""Every test gets a scratch home and none of the developer's keys or settings."""

import os

import pytest
from support.project import Project

KEPT = ("PATH", "LANG", "LC_ALL", "TMPDIR", "CI", "PYTEST_CURRENT_TEST")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name not in KEPT:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def project(tmp_path, scratch_home):
    """An empty git repository."""
    return Project(tmp_path / "repo", scratch_home)
