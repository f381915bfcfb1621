"""The layering of docs/architecture.md."""

import ast
import sys
from pathlib import Path

import pytest

import planproof

SOURCE = Path(planproof.__file__).parent
BOTTOM = ["errors", "files", "precompiled", "settings"]
LAYERS = [*BOTTOM, "repo", "document", "facts", "agents", "runs", "review", "render", "api", "integrations", "cli"]
BARRED = {
    "repo": {"pydantic", "anyio", "asyncio"},
    "document": {"pydantic", "anyio", "asyncio"},
    "facts": {"pydantic", "anyio", "asyncio"},
    "agents": {"planproof.document", "planproof.facts"},
    "review": {"click", "rich"},
}


def imports(layer):
    for path in [SOURCE / f"{layer}.py"] if layer in BOTTOM else (SOURCE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


def test_every_package_has_a_layer():
    assert {path.stem for path in SOURCE.iterdir() if not path.name.startswith(("_", "py."))} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_below_it(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "__version__"}
    for path, name in imports(layer):
        top, inner, *_ = [*name.split("."), ""]
        assert {top, f"{top}.{inner}"}.isdisjoint(BARRED.get(layer, ())), f"{path} imports {name}"
        if top == "planproof":
            assert inner in allowed, f"{path} imports {name}"
        elif layer in BOTTOM:
            assert top in sys.stdlib_module_names, f"{path} imports {name}"


def test_the_public_names_stay_what_they_are_once_the_subpackages_are_loaded():
    from planproof.api import reviewing

    assert planproof.review is reviewing.review
    assert all(callable(getattr(planproof, name)) for name in planproof.__all__ if name != "__version__")
