"""The checks of a pull request, in Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from planproof.facts import Claim
from planproof.facts.delivery import Delivery
from planproof.render.check_result import VERDICTS, CheckedPlan
from planproof.render.plain import one_line
from planproof.render.summary import escape_markdown
from planproof.render.wording import clip

MOST_ROWS = 50


def render(plans: Sequence[CheckedPlan], delivery: Delivery | None, base: str) -> str:
    lines = [
        "## planproof",
        "",
        f"Checked at the merge base, `{base[:12]}`." if plans else "The pull request changes no plan.",
    ]
    for plan in plans:
        counts = Counter[str](claim.verdict for claim in plan.claims)
        tally = ", ".join(f"{counts[it]} {it}" for it in VERDICTS)
        lines += ["", f"### {_text(plan.path)}", "", " ".join([f"Claims: {tally}.", *map(_text, plan.notes)])]
        refuted = [(str(it.line), it.severity, it.text, _explain(it)) for it in plan.claims if it.severity]
        lines += _table(("Line", "Severity", "The plan says", "The repository says"), refuted)
    if delivery:
        steps = [
            (
                step.title,
                step.state + ", yet ticked" * step.empty_tick,
                ", ".join(it.name for it in step.promises if it.sure and not it.delivered),
            )
            for step in delivery.steps
        ]
        lines += ["", "### The code against the plan", *_table(("Step", "Delivered", "Lacks"), steps)]
        lines += _table(("Changed, but in no plan",), [(path,) for path in delivery.unplanned])
    return "\n".join([*lines, ""])


def _explain(claim: Claim) -> str:
    return claim.evidence + (f". Correction: {claim.correction}" if claim.correction else "")


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from ("", f"| {' | '.join(header)} |", "|" + "---|" * len(header))
        yield from (f"| {' | '.join(_text(cell.replace('|', '¦')) for cell in row)} |" for row in rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        yield from ("", f"And {len(rows) - MOST_ROWS} more.")


def _text(words: str) -> str:
    return escape_markdown(clip(one_line(words), 300))
