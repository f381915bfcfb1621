"""Markdown and HTML plans as blocks and sections with exact offsets, and edits that touch nothing else."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from planproof.document.model import Block, Document, Piece, Section
from planproof.document.parsing import parse
from planproof.document.source import Source, decode, is_plan_name, plan_files, read_source
from planproof.document.text import Span

if TYPE_CHECKING:
    from planproof.document.edit_code import apply_code_edits
    from planproof.document.editing import apply_edits
    from planproof.document.edits import Applied, AppliedEdit, Edit, EditFaults
    from planproof.document.quotes import find_quote
    from planproof.document.review_block import with_review_block

# Loaded on first use: checking a plan edits nothing, and has to start fast.
_LAZY = {
    "Applied": "edits",
    "AppliedEdit": "edits",
    "Edit": "edits",
    "EditFaults": "edits",
    "apply_code_edits": "edit_code",
    "apply_edits": "editing",
    "find_quote": "quotes",
    "with_review_block": "review_block",
}

__all__ = [
    "Applied",
    "AppliedEdit",
    "Block",
    "Document",
    "Edit",
    "EditFaults",
    "Piece",
    "Section",
    "Source",
    "Span",
    "apply_code_edits",
    "apply_edits",
    "decode",
    "find_quote",
    "is_plan_name",
    "parse",
    "plan_files",
    "read_source",
    "with_review_block",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
