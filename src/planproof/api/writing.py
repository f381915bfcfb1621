"""Putting a run's revision into the user's files, and taking it out again."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from pathlib import PurePath

from planproof import document
from planproof.api.records import as_left, has_file, is_finished, record_of
from planproof.errors import ChangedMeanwhile, PlanproofError
from planproof.files import read_if_there
from planproof.render.report import render_report
from planproof.render.synthesis import synthesis
from planproof.review.code import REPORT_MARK
from planproof.review.events import Undone, Writing, Wrote
from planproof.review.model import USER
from planproof.review.run import Run, document_of
from planproof.runs.writes import FileWrite, perform, planned_write, restore


def write_if_due(run: Run) -> None:
    """Write a finished run's revision where that was asked for. A drafted plan is written whatever the outcome."""
    state = run.state
    if state.on_code or not state.options.write or not state.stopped or state.undone or state.partial:
        return
    if is_finished(state) or (state.start.request and state.stopped.outcome != "waiting"):
        try:
            write_plans(run)
        except ChangedMeanwhile:
            return  # the result says so


def write_plans(run: Run, only: Sequence[int] | None = None) -> None:
    state = run.state
    with run.store.writing():
        if state.pending:  # a crash came between the announcement and the end of the write
            _perform(run)
        texts = state.texts if only is None else _with_only(run, set(only))
        if writes := _writes(run, texts):
            if moved := [write.name for write in writes if read_if_there(run.repo.root / write.name) != write.before]:
                raise ChangedMeanwhile(
                    f"{', '.join(moved)} changed since the review, and is left alone. "
                    f"The revision is in {run.shown('final')}; merge it, or review again."
                )
            run.record(Writing(writes=writes, partial=texts != state.texts))
            _perform(run)


def take_back(run: Run) -> None:
    state = run.state
    if not (state.writes or state.pending):
        raise PlanproofError(f"run {run.folder.name} has written nothing, so there is nothing to undo.")
    with run.store.writing():
        kept, ledger = restore(run.repo.root, [*state.writes, *state.pending]), run.ledger()
        for key in dict.fromkeys(key for edit in state.edits if state.on_code for key in edit.fixes):
            if (finding := ledger.findings.get(key)) and finding.status == "resolved":
                ledger.enter(finding, USER, "reopened", "Its fix was undone.", status="open")
        run.record(Undone(kept=kept, changes=ledger.changes))


def _perform(run: Run) -> None:
    try:
        perform(run.repo.root, run.state.pending)
    except PlanproofError as error:
        run.record(Wrote(refused=str(error)))
        raise
    run.record(Wrote())


def _writes(run: Run, texts: dict[str, str]) -> list[FileWrite]:
    state, root, writes = run.state, run.repo.root, []
    for plan in filter(lambda plan: has_file(state, plan), state.plans):
        text, before = texts[plan.name], as_left(state, plan)
        reviewed = state.options.review_block and state.round and plan is state.plans[0]
        if reviewed:
            record = record_of(run, written=True)
            title = f"Team Review ({date.fromtimestamp(state.start.at)})"
            text = document.with_review_block(document_of(text, plan.name), title, synthesis(record))
        after = document.decode(plan.data, plan.name).encode(text) if plan.data else text.encode(errors="replace")
        if after == before:
            continue
        writes.append(planned_write(root, plan.name, before, after))
        if reviewed:
            beside = PurePath(plan.name).with_name(f"{PurePath(plan.name).stem}-review.html").as_posix()
            earlier = read_if_there(root / beside)
            if not (root / beside).is_symlink() and (earlier is None or REPORT_MARK in earlier):
                writes.append(planned_write(root, beside, earlier, render_report(record).encode(errors="replace")))
    return writes


def _with_only(run: Run, chosen: set[int]) -> dict[str, str]:
    """The original with some of the edits, batch by batch."""
    state = run.state
    if unknown := chosen - {edit.number for edit in state.edits}:
        raise PlanproofError(f"there is no edit {min(unknown)}. This run has {len(state.edits)}, from 1.")
    if len(chosen) == len(state.edits):
        return state.texts
    texts = {plan.name: plan.text for plan in state.plans}
    for phase in state.phases:
        wanted = sorted((edit for edit in phase.edits if edit.number in chosen), key=lambda edit: edit.path)
        for name, group in groupby(wanted, key=lambda edit: edit.path):
            edits = list(group)
            plain = [
                document.Edit("insert_after" if e.op == "insert_after" else "replace", e.anchor, e.text, e.line)
                for e in edits
            ]
            try:
                texts[name] = document.apply_edits(document_of(texts[name], name), plain).text
            except document.EditFaults as refusal:
                number = edits[refusal.faults[0][0]].number
                raise PlanproofError(f"edit {number} builds on one that you left out. Take both, or neither.") from None
    return texts
