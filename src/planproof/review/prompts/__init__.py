"""Prompts are templates in which a missing variable is an error. What is stable comes first, for providers' caches."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from planproof.review.model import Evidence


def _tagged(text: str, tag: str, name: str | None = None) -> str:
    """Untrusted text between tags that it cannot close. The text itself stays as it is, since it will be quoted."""
    if re.search(rf"</\s*{tag}", text, re.I):
        tag += "-" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    label = f" name={name!r}" if name else ""
    return f"<{tag}{label}>\n{text.strip(chr(10))}\n</{tag}>"


def _cited(evidence: Evidence) -> str:
    place = evidence.path or {"command": "command output", "user": "the user"}.get(evidence.source or "", "the plan")
    line = f":{evidence.line}" if evidence.path and evidence.line else ""
    return f"{place}{line}: {evidence.quote.strip()}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"tagged": _tagged, "cited": _cited}
    return templates


def render(name: str, /, **values: Any) -> str:
    return _templates().get_template(f"{name}.j2").render(values).strip() + "\n"
