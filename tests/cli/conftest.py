from functools import partial

import pytest
from support.scripted import Library
from support.terminal import Terminal, run_here


@pytest.fixture
def library(project):
    return Library(project)


@pytest.fixture
def cli(project):
    """Runs planproof in the project, with no terminal."""
    return partial(run_here, project)


@pytest.fixture
def terminal(project):
    """Starts planproof in the project, on a terminal."""
    started = []

    def start(*args, **options):
        started.append(Terminal(project, *args, **options))
        return started[-1]

    yield start
    for each in started:
        each.close()
