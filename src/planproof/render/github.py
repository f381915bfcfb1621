"""Workflow commands, which GitHub Actions shows beside the lines of a pull request."""

from collections.abc import Iterable

from planproof.render.annotation import Annotation
from planproof.render.plain import plain

COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def to_github(annotations: Iterable[Annotation]) -> str:
    """One line for each annotation."""
    return "".join(f"{_command(annotation)}\n" for annotation in annotations)


def _command(annotation: Annotation) -> str:
    properties = {
        "file": annotation.path,
        "line": max(annotation.line, 1),
        "col": annotation.column,
        "endColumn": annotation.end_column,
        "title": annotation.title,
    }
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
    return f"::{COMMANDS[annotation.level]} {listed}::{_data(annotation.message)}"


def _data(text: str) -> str:
    """A line end would let a plan start a workflow command of its own."""
    return plain(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
