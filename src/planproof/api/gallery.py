"""An index of the repository's plans, each with where its review stands."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from planproof.api.finding import plan_folders, plans_in
from planproof.api.memory import approval_holds, earlier_runs
from planproof.api.place import Listed, PathLike, Place
from planproof.document import Document, parse, read_source
from planproof.errors import PlanproofError
from planproof.files import write_atomic
from planproof.render.gallery import render_gallery
from planproof.review.result import PlanEntry
from planproof.review.run import document_of


def write_gallery(*, repo: PathLike = None, state_dir: PathLike = None, dir: PathLike = None) -> Path:
    place = Place(repo, {"state_dir": state_dir, "dir": dir})
    runs: dict[str, list[Listed]] = defaultdict(list)
    for run in place.runs():
        for name in run.targets if run.mode == "plan" else []:
            runs[name].append(run)
    names = {place.name_of(path) for folder in plan_folders(place) for path in plans_in(place, folder)}
    entries = []
    for name in sorted(names | {name for name in runs if name in place.repo.files}):
        with suppress(PlanproofError):  # an empty or binary file is no plan
            entries.append(_entry(place, parse(read_source(place.root / name).text, name), runs[name]))
    place.store.prepare()
    path = place.store.path / "index.html"
    if path.is_symlink():
        raise PlanproofError(f"{path} is a link, and is not followed. Remove it.")
    write_atomic(path, render_gallery(place.root.name, entries).encode(errors="replace"), durable=False)
    return path


def _entry(place: Place, plan: Document, listed: list[Listed]) -> PlanEntry:
    entry = PlanEntry(name=plan.name, title=plan.title or Path(plan.name).stem, goal=plan.goal, badge="never reviewed")
    run = next(earlier_runs(place, listed), None)
    if run is None:
        return entry
    state = run.state
    entry.latest = next(each for each in listed if each.run == run.folder.name)
    entry.report = f"runs/{run.folder.name}/report.html" if run.folder.report.exists() else None
    is_final = document_of(state.texts.get(plan.name, ""), plan.name).fingerprint == plan.fingerprint
    is_known = is_final or any(
        document_of(each.text, plan.name).fingerprint == plan.fingerprint for each in state.plans
    )
    if is_final and approval_holds(run):
        entry.badge = "approved"
    elif not is_known or (is_final and entry.latest.outcome == "approved"):
        entry.badge = "stale"
    else:
        entry.badge = "open findings" if state.gating else "not approved"
    return entry
