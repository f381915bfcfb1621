"""A run's result on stdout, in the format that was asked for."""

import json
import sys
from typing import TYPE_CHECKING, Any

from planproof.cli.screen import emit, look

if TYPE_CHECKING:
    from planproof.review.result import Record, Result


def emit_json(data: dict[str, Any]) -> None:
    """ASCII, so that it holds in any encoding and no control character reaches a terminal."""
    emit(json.dumps(data, indent=2))


def show_result(result: "Result", format: str, place: dict[str, Any], *, as_status: bool = False) -> None:
    if format == "json":
        emit_json(result.to_json())
    else:
        emit(_render(record_of(result, place), format, as_status))


def record_of(result: "Result", place: dict[str, Any]) -> "Record":
    """The result knows what the journal does not, such as that it was remembered."""
    from planproof.api.managing import load_record

    return load_record(result.run, **place).model_copy(update={"result": result})


def _render(record: "Record", format: str, as_status: bool) -> str:
    match format:
        case "sarif" | "github":
            from planproof.render.findings import annotations
            from planproof.render.github import to_github
            from planproof.render.sarif import to_sarif

            return to_sarif(annotations(record)) if format == "sarif" else to_github(annotations(record))
        case "markdown":
            from planproof.render.summary import render_markdown

            return render_markdown(record)
        case "review-loop":
            from planproof.render.review_loop import render_review_loop

            return render_review_loop(record)
        case _:
            from planproof.render.terminal import render_result, render_status

            return (render_status if as_status else render_result)(record, **look(sys.stdout))
