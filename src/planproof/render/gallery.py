"""An index of a repository's plans, as one self-contained HTML file."""

from collections import Counter
from pathlib import PureWindowsPath
from urllib.parse import quote

from planproof.render.html.page import render_page
from planproof.render.privacy import short_name
from planproof.review.result import PlanEntry

TONES = {
    "approved": "good",
    "open findings": "bad",
    "not approved": "doubt",
    "stale": "doubt",
    "never reviewed": "calm",
}


def render_gallery(project: str, entries: list[PlanEntry]) -> str:
    counts = Counter(str(entry.badge) for entry in entries)
    context = {
        "project": short_name(project),
        "entries": [(entry, _link(entry.report)) for entry in entries],
        "badges": [(badge, counts[badge]) for badge in TONES if counts[badge]],
        "tones": TONES,
    }
    title = f"Plans in {short_name(project)}"
    return render_page("gallery.html", context, title=title, styles=("gallery.css",), script="gallery.js")


def _link(report: str | None) -> str | None:
    """Only ever a file near the gallery: quoting leaves no way to name a scheme, and a root is refused."""
    if not report or report[0] in "/\\" or PureWindowsPath(report).root:
        return None
    return quote(report, errors="surrogateescape")
