import os
import shlex
import shutil
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.programs import Programs
from support.project import PLANPROOF, Project
from support.scripted import Library

# Read now: each test starts without the developer's variables, and pip needs these to find its index.
PIP_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("PIP_", "SSL_CERT_", "REQUESTS_CA_")) or name.upper().endswith("_PROXY")
}
PIP_FILE = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "pip", "pip.conf")
if PIP_FILE.is_file():
    PIP_SETTINGS.setdefault("PIP_CONFIG_FILE", str(PIP_FILE))


@pytest.fixture
def checkout():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def pip_env(project):
    return {**project.env, **PIP_SETTINGS, "PATH": os.environ["PATH"], "PIP_COMPILE": "false"}


@pytest.fixture
def library(project):
    return Library(project)


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


def with_planproof(programs):
    launcher = programs.bin / "planproof"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(PLANPROOF)} "$@"\n')
    launcher.chmod(0o755)
    return programs


@pytest.fixture
def claude(model):
    with Programs(model, "claude") as programs:
        yield with_planproof(programs)


@pytest.fixture
def codex(model):
    with Programs(model, "codex") as programs:
        yield with_planproof(programs)


@pytest.fixture
def published(checkout, project, tmp_path):
    """What someone gets who clones planproof: a repository of its own, with none of this checkout's state."""
    copy = Project(tmp_path / "planproof", project.home)
    shutil.copytree(checkout / "src", copy.root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(checkout / name, copy.root)
    copy.commit()
    return copy.root
