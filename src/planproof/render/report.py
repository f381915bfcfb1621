"""A run as one self-contained HTML file."""

from html import escape

from planproof.render.privacy import concealer
from planproof.render.terminal import render_result
from planproof.review.result import Record


def render_report(record: Record) -> str:
    head = '<!doctype html><meta charset="utf-8"><meta name="generator" content="planproof"><title>Review</title>'
    return f"{head}<pre>{escape(concealer(record)(render_result(record)))}</pre>"
