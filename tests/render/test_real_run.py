"""What the loop really records, in every view."""

import json
import re

from support.scripted import MENDED, Library, fixed_once


def test_a_mended_plan_in_every_view(project):
    library = Library(project)
    library.agent.play(*fixed_once())
    text = project.run(*library.review_args("--write")).stdout
    assert "R1  fixed: The last day of a loan has no test" in text
    assert text.endswith("\nVERDICT: APPROVED\n")

    html = project.read(re.search(r"^Report +(.*)", text, re.M)[1])
    assert "Ready to build <" in html
    assert f'<span class="flagged-mended">{MENDED}</span>' in html
    assert '<mark data-n="9">    return today &gt; due_date(loan)' in html
    assert "scripted.py" in html and not re.search(r"(?<![\w<.])/\w+/\w", html)

    lines = [json.loads(line) for line in project.run("status", "--format", "review-loop").stdout.splitlines()]
    assert [line.get("approved") for line in lines] == [False, None, True, None]
    assert lines[-1]["finalPlan"] == library.plan.read_text()
