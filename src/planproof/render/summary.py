"""The short form of a run, in Markdown for a pull request. What others wrote stays text: no link, tag or mention."""

import re
from collections.abc import Callable, Iterable

from planproof.render import wording
from planproof.render.parts import about_claim
from planproof.render.plain import one_line
from planproof.render.privacy import concealer
from planproof.render.selection import in_the_way, left_over, standing, warnings, with_status
from planproof.review.model import Finding
from planproof.review.result import Record, Result

Escape = Callable[[str], str]

# Quoted code, and the words that a forge would turn into a link, a mention or a reference whatever is escaped.
LITERAL = re.compile(r"`([^`]+)`|((?<!\S)\S*?(?:://|www\.|@\w|#\d)\S*)", re.I)
MARKS = re.compile(r"[\\`*_\[\]<>|&~$#]|^[-+=]|(?<=\d)[.)](?= )")
MOST_ITEMS = 20


def render_markdown(record: Record) -> str:
    result, conceal = record.result, concealer(record)

    def text(words: str) -> str:
        return escape_markdown(wording.clip(one_line(conceal(words)), 500))

    lines = [f"## planproof: {wording.headline(result)}", "", f"**{text(record.title)}**", "", text(result.message)]
    lines += markdown_list("To decide", [f"**{text(q.id)}** {text(q.question)}" for q in result.questions])
    lines += markdown_list("In the way", [_finding(finding, result, text) for finding in in_the_way(result)])
    for heading, findings in (
        ("Unsupported: no true quote backs these", with_status(result, "unsupported")),
        ("Settled", with_status(result, "resolved", "withdrawn", "dismissed")),
        ("Left on record", left_over(result)),
    ):
        lines += markdown_list(heading, [_title(finding, result, text) for finding in findings])
    lines += markdown_list("Warnings", [text(about_claim(claim).flat()) for claim in warnings(record)])
    if result.steps:
        lines += ["", "| Step | Status | Lacks |", "|---|---|---|"]
        rows = ((text(step.title), step.status, text(", ".join(step.lacking))) for step in result.steps)
        lines += ["| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row) + " |" for row in rows]
    lines += markdown_list("Not checked", [text(line) for line in result.not_checked])
    lines += markdown_list("Notes", [text(line) for line in result.notes])
    how = wording.kind_of_run(result)
    return "\n".join(
        [*lines, "", f"Verdict: `{result.outcome}` ({text(how)}; {text(wording.spent(result.usage))})", ""]
    )


def markdown_list(heading: str, items: list[str]) -> Iterable[str]:
    if items:
        yield from ("", f"### {heading} ({len(items)})", "")
        yield from (f"- {item}" for item in items[:MOST_ITEMS])
    if len(items) > MOST_ITEMS:
        yield f"- and {len(items) - MOST_ITEMS} more, in the full report"


def _title(finding: Finding, result: Result, text: Escape) -> str:
    return f"**{text(finding.id)}** {text(finding.title)} ({finding.severity}, {standing(finding, result)})"


def _finding(finding: Finding, result: Result, text: Escape) -> str:
    places = ", ".join(f"`{wording.place(evidence)}`" for evidence in finding.evidence[:3])
    details = (finding.reason, places and f"Evidence: {places}", finding.change and f"Fix: {finding.change}")
    return "\n  - ".join([_title(finding, result, text), *(text(detail) for detail in details if detail)])


def escape_markdown(line: str) -> str:
    parts: list[str] = []
    done = 0
    for match in LITERAL.finditer(line):
        prose, code = line[done : match.start()], (match[1] or match[2]).replace("`", "'")
        parts += [MARKS.sub(r"\\\g<0>", prose) or " " * bool(parts), f"`{code}`"]  # two spans must not touch
        done = match.end()
    return "".join([*parts, MARKS.sub(r"\\\g<0>", line[done:])])
