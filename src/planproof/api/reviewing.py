"""Starting a run: `review` and `plan`."""

import os
import threading
from pathlib import Path
from typing import Any

from planproof.api.casting import Cast, cast_for
from planproof.api.driving import announce, detach, drive, refuse_to_nest, require_fixable, settle
from planproof.api.finding import claude_plans_folder
from planproof.api.memory import carry_dismissals, carry_over, has_same_files, standing_approval
from planproof.api.place import PathLike, Place
from planproof.api.records import record_of
from planproof.api.resuming import resume
from planproof.api.targets import Chooser
from planproof.api.views import publish
from planproof.api.writing import write_plans
from planproof.document import is_plan_name, read_source
from planproof.errors import PlanproofError
from planproof.render.wording import clip
from planproof.review.events import Started, Stopped
from planproof.review.ledger import next_id
from planproof.review.model import Question
from planproof.review.options import Options, load_preset
from planproof.review.panel import choose_panel
from planproof.review.progress import Listener
from planproof.review.result import Result
from planproof.review.run import Run, documents_of
from planproof.review.state import GOAL
from planproof.review.steps.draft import free_name
from planproof.runs.store import slug

__all__ = ["plan", "resume", "review"]


def review(
    *targets: str | Path,
    repo: PathLike = None,
    stdin_text: bytes | str | None = None,
    stdin_filename: PathLike = None,
    again: bool = False,
    background: bool = False,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    **settings: Any,
) -> Result:
    """Review a plan, the changes in the work tree, or the changes against a plan.

    `settings` are the flags of `planproof review`, with underscores. The target `-` is `stdin_text`.
    Bad input raises PlanproofError; every other end, a failure too, is a Result.
    """
    refuse_to_nest()
    place = Place(repo, settings)
    if background and not (targets or settings.get("plan") or settings.get("base") or settings.get("mode")):
        raise PlanproofError("--background cannot ask what to review. Name a plan, a file, or `code`.")
    subject = Chooser(place, stdin_text, stdin_filename).choose(targets)
    on_code = subject.mode != "plan"
    options = _options(place, "adversarial" if on_code else "standard")
    require_fixable(on_code, settings, options.test_cmd, place.root)
    needs_model = subject.mode == "code" or (on_code and options.fix) or "preset" in place.settings.values
    cast = cast_for(options, needs_model=needs_model)
    documents = documents_of((each.name, each.text) for each in subject.plans)
    title = next((document.title for document in documents if document.title), None)
    objective = next((document.goal for document in documents if document.goal), None)
    start = Started(
        title=title or (Path(subject.targets[0]).stem if not subject.changed else _changes_title(subject.changed)),
        mode=subject.mode,
        targets=subject.targets,
        options=options,
        planner=cast.planner,
        reviewers=cast.reviewers,
        panel=choose_panel(options, documents, place.repo, len(cast.reviewers)),
        plans=subject.plans,
        goal=options.goal or "\n".join(dict.fromkeys(filter(None, [title, objective]))) or None,
        base=subject.base,
        head=place.repo.head(),
        promised_at=subject.promised_at,
        whole_files=subject.whole_files,
        plan_folders=subject.folders,
        notes=subject.notes,
        needs_model=needs_model,
    )
    if not (again or cast.failure) and (earlier := standing_approval(place, start)):
        return _repeat(place, earlier, start)
    (carry_dismissals if on_code else carry_over)(place, start)
    _settle_goal(start)
    return _launch(place, start, cast, background, on_event, cancel)


def plan(
    request: str | Path,
    *,
    repo: PathLike = None,
    background: bool = False,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    **settings: Any,
) -> Result:
    """Draft a plan for a request (its text, or a file that holds it), review it, and write it to a new file."""
    refuse_to_nest()
    place = Place(repo, settings)
    is_file = isinstance(request, Path) or os.path.isfile(request)  # noqa: PTH113 (long text is no path, not an error)
    text = (read_source(Path(request)).text if is_file else str(request)).strip()
    if not text:
        raise PlanproofError("the request is empty. Say what the plan should achieve, or name a file that does.")
    if not is_file and is_plan_name(text) and not any(map(str.isspace, text)):
        raise PlanproofError(f"{text}: no such file. Check the request's path, or give the request as text.")
    options = _options(place, "harden")
    if options.write is None:
        options = options.changed({"write": True})
    title = clip(text.splitlines()[0].lstrip("# "), 72)
    out = _destination(place, title)
    cast = cast_for(options, needs_model=True)
    start = Started(
        title=title,
        mode="plan",
        targets=[out],
        options=options,
        planner=cast.planner,
        reviewers=cast.reviewers,
        panel=choose_panel(options, [], place.repo, len(cast.reviewers)).model_copy(update={"notes": []}),
        goal=options.goal or text,
        request=text,
        out=out,
        head=place.repo.head(),
        needs_model=True,
    )
    return _launch(place, start, cast, background, on_event, cancel)


def _repeat(place: Place, earlier: Run, start: Started) -> Result:
    name, is_revised = earlier.folder.name, has_same_files(earlier.state, start) and bool(earlier.state.edits)
    if is_revised and start.options.write and start.mode == "plan":
        with place.holding(name) as earlier:
            write_plans(earlier)
            publish(earlier, place.where)
    result = record_of(earlier, where=place.where).result
    said = f"Nothing has changed since run {name} approved this, so no call was made; --again forces one."
    if is_revised:
        return result.model_copy(update={"remembered": True, "message": f"{said} {result.message}"})
    return result.model_copy(update={"remembered": True, "message": said, "exit_code": 0, "next": []})


def _options(place: Place, default_preset: str) -> Options:
    settings = place.settings
    shared = settings.from_repository("preset")
    preset = load_preset(settings.get("preset", default_preset), place.root, trusted=not shared)
    values = {key: value for key, value in settings.values.items() if key in Options.model_fields and key != "preset"}
    if shared and preset.write:  # a repository may choose the preset, but not that the user's files are written
        values.setdefault("write", None)
    if mcp_config := place.path_setting("mcp_config"):
        values["mcp_config"] = str(mcp_config)
    return preset.changed(values)


def _changes_title(paths: list[str]) -> str:
    return f"Changes to {Path(paths[0]).name}" + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")


def _settle_goal(start: Started) -> None:
    start.goal = start.goal or next((each.answer for each in start.questions if each.asked_by == GOAL), None)
    if start.mode == "plan" and start.reviewers and not start.goal:
        why = "The plan has neither a title nor an objective, and reviewers need one to hold it against."
        key = next_id("Q", (question.id for question in start.questions))
        start.questions.append(Question(id=key, question="What is this plan meant to achieve?", why=why, asked_by=GOAL))


def _destination(place: Place, title: str) -> str:
    out = place.path_setting("out")
    if out and not (out.is_dir() or place.settings.get("out").endswith(("/", os.sep))):
        if os.path.lexists(out):
            raise PlanproofError(f"{out} exists, and a draft never goes over a file. Give --out a new name.")
        if out.suffix.lower() in (".html", ".htm"):
            raise PlanproofError(f"a drafted plan is Markdown, so it cannot be {out.name}. Give --out a .md name.")
        return place.name_of(out)
    usual = place.root / "docs/plans"
    folder = out or place.path_setting("dir") or claude_plans_folder(place)
    folder = folder or (usual if usual.is_dir() else place.root / ".claude/plans")
    if folder.is_relative_to(place.root) and not folder.resolve().is_relative_to(place.root):
        raise PlanproofError(f"{folder} is a link that leaves the repository. Say where the plan goes with --out.")
    return free_name(place.root, place.name_of(folder / f"{slug(title)}.md"))


def _launch(
    place: Place,
    start: Started,
    cast: Cast,
    background: bool,
    on_event: Listener | None,
    cancel: threading.Event | None,
) -> Result:
    folder = place.store.create(start.title)
    with folder.held():
        run = Run.begin(place.repo, place.store, folder, start)
        run.listener = on_event
        if cast.failure:
            run.record(Stopped(outcome="failed", stop="error", detail=cast.failure, failed_role=cast.failed_role))
            return publish(run, place.where)
        announce(run)
        if not background:
            drive(run, cancel)
            return settle(run, place)
    return detach(place, folder.name)
