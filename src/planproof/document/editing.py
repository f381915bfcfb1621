"""Apply a batch of edits to a plan of either kind."""

from collections.abc import Sequence

from planproof.document.edit_markdown import MarkdownEditor
from planproof.document.edits import Applied, Edit, EditFaults, apply_batch
from planproof.document.model import Document


def apply_edits(document: Document, edits: Sequence[Edit]) -> Applied:
    """Apply the whole batch, or raise EditFaults with every fault. An edit's `line` counts lines of the view."""
    if document.kind == "html":
        from planproof.document.edit_html import HtmlEditor

        return HtmlEditor(document).apply(edits)
    applied = apply_batch(document.text, edits, MarkdownEditor(document).work_out, document.lines)
    if edits and not applied.text.strip():
        raise EditFaults([(len(edits) - 1, "The edits would leave the plan empty. Replace the text instead.")])
    return applied
