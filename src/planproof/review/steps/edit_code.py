"""A batch of edits to source files. It is worked out in memory, put in the journal, and only then written."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from planproof.document import Source, apply_code_edits, decode
from planproof.errors import ChangedMeanwhile, PlanproofError
from planproof.files import read_if_there
from planproof.repo.base import normal
from planproof.review.code import Snapshot
from planproof.review.events import Revised, Wrote
from planproof.review.evidence import Sources
from planproof.review.replies import NewEdit
from planproof.review.run import Run
from planproof.review.steps.batch import Batch, Numbered
from planproof.runs.writes import perform, planned_write
from planproof.settings import REPOSITORY_FILE


def edit_code(run: Run, edits: Sequence[NewEdit], sources: Sources) -> Revised:
    run.look_again()
    batch, tree = Batch(run.state), Snapshot.of(run).tree
    by_file: dict[str, Numbered] = defaultdict(list)
    for number, edit in enumerate(edits, 1):
        path = sources.name_of(edit.path)
        if path is None:
            batch.refuse(number, "It has no `path`.")
        elif fault := _why_untouchable(run, path):
            batch.refuse(number, f"{path} {fault}, and cannot be edited.")
        elif (path in tree, tree.get(path)) != (path in run.state.tree, run.state.tree.get(path)):
            batch.refuse(number, f"The user has changed {path} since the review, so it cannot be edited.")
        else:
            by_file[path].append((number, edit))
    writes = []
    for path, own in by_file.items():
        try:
            before = read_if_there(run.repo.root / path)
            after = (
                _created(path, own, batch)
                if not (before and before.strip())
                else _edited(path, decode(before, path), own, batch)
            )
        except PlanproofError as error:
            batch.refuse(own[0][0], str(error).partition(". ")[0] + ".")
        else:
            writes += [planned_write(run.repo.root, path, before, after)] if after not in (None, before) else []
    if batch.faults:
        return Revised(faults=batch.faults)
    changed = sum(Levenshtein.distance(edit.old, edit.new) for edit in batch.edits)
    churn = changed / max(sum(len(write.after) for write in writes), 1)
    return Revised(edits=batch.edits if writes else [], writes=writes, churn=churn)


async def write_code(run: Run) -> Wrote:
    try:
        with run.store.writing():
            perform(run.repo.root, run.state.pending)
    except ChangedMeanwhile as error:
        return Wrote(refused=str(error), notes=[str(error)])
    return Wrote()


def _why_untouchable(run: Run, path: str) -> str | None:
    repo, file = run.repo, run.repo.root / path
    if normal(path) != path:
        return "is outside the repository's own files"
    if Path(os.path.realpath(file)) != file:
        return "is or lies behind a link"
    if file.is_relative_to(run.store.path) or path.lower() == REPOSITORY_FILE or path in run.state.texts:
        return "is the plan or belongs to planproof"
    if repo.in_submodule(path) or repo.is_ignored(path):
        return "is ignored or belongs to another repository"
    if repo.is_dir(path) or any(os.path.isfile(folder) for folder in file.parents):  # noqa: PTH113 (never raises)
        return "is a folder, or lies below a file"
    return None


def _created(path: str, edits: Numbered, batch: Batch) -> bytes | None:
    number, edit = edits[0]
    if len(edits) > 1 or (edit.op != "create" and edit.anchor.strip()):
        batch.refuse(number, f"{path} does not exist or is empty. Send one `create` edit with all of its text.")
        return None
    batch.book(number, path, edit.model_copy(update={"op": "create"}), 1, "", edit.text)
    return edit.text.encode(errors="replace")


def _edited(path: str, source: Source, edits: Numbered, batch: Batch) -> bytes | None:
    if creating := [number for number, edit in edits if edit.op == "create"]:
        batch.refuse(creating[0], f"{path} exists already. Edit it with replace or insert_after.")
        return None
    text = batch.apply(path, edits, partial(apply_code_edits, source.text))
    return None if text is None else source.encode(text)
