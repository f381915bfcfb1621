import itertools
from contextlib import ExitStack

import anyio
import pytest
from support.model_server import ModelServer
from support.programs import Programs

from planproof.agents import get_agent
from planproof.agents.protocol import Request

SCHEMA = {
    "type": "object",
    "properties": {"summary": {"type": "string"}, "notes": {"type": "array", "items": {"type": "string"}}},
    "required": ["summary"],
}


@pytest.fixture(autouse=True)
def no_agent_on_path(project, monkeypatch):
    """The developer's own agents must never be found."""
    monkeypatch.setenv("PATH", str(project.bin))


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def install(model, monkeypatch):
    """Put real programs, logged in to the scripted model, into this process's environment."""
    with ExitStack() as stack:

        def install(*names):
            programs = stack.enter_context(Programs(model, *names))
            for name, value in programs.env.items():
                monkeypatch.setenv(name, value)
            return programs

        yield install


@pytest.fixture
def ask(project):
    """One call of an agent in the project."""
    numbers = itertools.count(1)

    def ask(spec, prompt="Review the plan.", **options):
        folder = project.root / ".planproof" / f"call-{next(numbers)}"
        defaults = {"role": "review", "lens": "risk", "round": 1, "schema": SCHEMA, "folder": folder, "timeout": 90}
        request = Request(prompt=prompt, cwd=project.root, **defaults | options)
        agent = get_agent(spec)
        agent.require(request.permissions)
        return anyio.run(agent.ask, request)

    return ask
