"""The readable files beside a run's journal. All of them can be made again from it."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from planproof.api.records import copy_name, final_name, record_of, summary_of
from planproof.review.result import Phase, Record, Result
from planproof.review.run import Run
from planproof.runs.store import SUMMARY

_QUIET_SECONDS = 1.0  # by then the first agents are under way


@contextmanager
def preparing() -> Iterator[None]:
    """Load the report's code and templates while the agents think, so that nobody waits for that."""

    def load() -> None:
        from planproof.render import report  # noqa: F401
        from planproof.render.html.page import load_templates

        load_templates()

    timer = threading.Timer(_QUIET_SECONDS, load)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def publish(run: Run, where: Sequence[str], *, running: bool = False) -> Result:
    """Bring the views up to date, and return the result."""
    from planproof.render.report import render_report

    record, state, folder = record_of(run, where=where, running=running), run.state, run.folder
    for plan in state.plans:
        folder.put(f"original/{copy_name(state, plan.name)}", plan.data or plan.text)
        folder.put(final_name(state, plan.name), state.texts[plan.name])
    for write in reversed(state.writes if state.on_code else []):
        if write.before is not None:
            folder.put(f"original/code/{write.name}", write.before)
    texts = {plan.name: plan.text for plan in state.plans}
    for phase in state.phases:
        texts |= phase.texts
        for name, text in texts.items() if phase.kind == "review" else []:  # the text that the round looked at
            folder.put(f"plans/round-{phase.round}/{copy_name(state, name)}", text)
    for number in range(1, state.round + 1):
        phases = [phase for phase in state.phases if phase.round == number]
        folder.put(f"reviews/round-{number}.md", _round_text(number, phases, record))
    folder.put("state.json", json.dumps(record.result.to_json(), ensure_ascii=False, indent=1))
    folder.put("report.html", render_report(record))
    folder.put(SUMMARY, summary_of(run, record).model_dump_json())
    return record.result


def _round_text(number: int, phases: Sequence[Phase], record: Record) -> str:
    findings = {finding.id: finding for finding in record.result.findings}
    lines = [f"# Round {number}"]
    for phase in phases:
        lines += ["", f"## {phase.kind.capitalize()}", ""]
        lines += [f"- {review.lens}: {review.error or review.summary}" for review in phase.reviews]
        for key, entry in phase.entries:
            reason = findings[key].reason if entry.action == "raised" else entry.reason
            lines.append(f"- {key} ({entry.severity}) {findings[key].title}\n  {entry.by}, {entry.action}: {reason}")
        lines += [
            f"- Edit {edit.number}, {edit.path}:{edit.line}, for {', '.join(edit.fixes) or 'no finding'}"
            for edit in phase.edits
        ]
        lines += [f"- Refused: {fault}" for fault in phase.faults]
        lines += [f"- Section {each.title or '(opening)'}: {each.state}" for each in phase.sections]
    return "\n".join(lines) + "\n"
