"""An index of a repository's plans, as one self-contained HTML file."""

from html import escape

from planproof.review.result import PlanEntry


def render_gallery(project: str, entries: list[PlanEntry]) -> str:
    head = f'<!doctype html><meta charset="utf-8"><meta name="generator" content="planproof"><title>{escape(project)}</title>'
    return head + "".join(f"<p>{escape(entry.title)}: {entry.badge}</p>" for entry in entries)
