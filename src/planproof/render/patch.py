"""Corrections as a patch that `git apply` takes."""

import difflib
import re

from planproof.render.plain import one_line


def unified_diff(name: str, old: str, new: str) -> str:
    if old == new:
        return ""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    name = one_line(name).lstrip("/")
    lines = difflib.unified_diff(before, after, f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
