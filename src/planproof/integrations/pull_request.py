"""What action.yml runs. Its inputs are the variables `INPUT_*`, and it speaks through GitHub's files and commands."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from planproof.api.checking import check
from planproof.document import plan_files
from planproof.errors import PlanproofError
from planproof.integrations import job_summary
from planproof.render.annotation import Annotation
from planproof.render.check_result import CheckResult
from planproof.render.claim_annotations import annotations_of
from planproof.render.findings import annotations
from planproof.render.github import to_github
from planproof.render.plain import one_line
from planproof.render.summary import render_markdown
from planproof.repo import Repo, git, open_repo
from planproof.repo.base import parents
from planproof.repo.changes import Change, list_changes, merge_base

FAILING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}


@dataclass
class Job:
    remarks: list[Annotation] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=lambda: {"plans": "0", "outcome": "", "report": ""})


def main() -> int:
    try:
        if _input("fail-on") not in FAILING:
            raise PlanproofError(f"fail-on cannot be {_input('fail-on')!r}. Give error, warning or never.")
        job = _run(open_repo())
    except PlanproofError as error:
        print(f"::error title=planproof::{one_line(str(error)).replace('%', '%25')}")
        return 2
    levels = [remark.level for remark in job.remarks]
    job.outputs |= {"errors": str(levels.count("error")), "warnings": str(levels.count("warning"))}
    print(to_github(job.remarks), end="")
    print("planproof: " + ", ".join(f"{name}: {job.outputs[name]}" for name in ("plans", "errors", "warnings")))
    _append("GITHUB_STEP_SUMMARY", "\n".join(job.pages))
    _append("GITHUB_OUTPUT", "".join(f"{name}={one_line(value)}\n" for name, value in job.outputs.items()))
    return int(any(level in FAILING[_input("fail-on")] for level in levels))


def _run(repo: Repo) -> Job:
    base = _base(repo)
    changes = list_changes(repo, base)
    patterns = [line.strip().removeprefix("./").rstrip("/") for line in _input("plans").splitlines() if line.strip()]
    names = _plans(repo, patterns, changes)
    has_code = any(change.path not in names and not _matches(change.path, patterns) for change in changes)
    paths = [repo.root / name for name in names]
    checked = check(*paths, repo=repo.root, at=base) if paths else CheckResult(repo.root, ())
    held = check(*paths, repo=repo.root, against=base) if paths and has_code else CheckResult(repo.root, ())
    # A plan may take several pull requests, so a promise that is not kept yet only warns.
    promises = [replace(it, level="warning") if it.level == "error" else it for it in annotations_of(held)]

    job = Job([*annotations_of(checked), *promises], [job_summary.render(checked.plans, held.delivery, base)])
    job.outputs["plans"] = str(len(checked.plans))
    if _input("agent") and (paths or has_code):
        _review(job, repo, paths, base if has_code else None)
    return job


def _base(repo: Repo) -> str:
    event_file = os.environ.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(event_file).read_bytes()) if event_file else {}
    pushed_from = event.get("before", "") if event.get("before", "").strip("0") else ""  # zeros: a new branch
    name = (
        _input("base")
        or event.get("pull_request", {}).get("base", {}).get("sha")
        or event.get("merge_group", {}).get("base_sha")
        or pushed_from
        or event.get("repository", {}).get("default_branch")
    )
    if not name:
        raise PlanproofError("this event does not say what the work started from. Give the input `base`.")
    commit = git.commit_of(repo.root, name) or git.commit_of(repo.root, f"origin/{name}")
    if not commit:
        raise PlanproofError(f"the checkout lacks the base {name!r}. Give actions/checkout `fetch-depth: 0`.")
    return merge_base(repo, commit)


def _plans(repo: Repo, patterns: Sequence[str], changes: Sequence[Change]) -> list[str]:
    named = [pattern for pattern in patterns if pattern in repo.files]
    for pattern in patterns:
        if not (repo.exists(pattern) or {*pattern} & {*"*?["} or pattern == "."):
            raise PlanproofError(f"plans names {pattern}, which is not in the checkout. Give a path from its top.")
    changed = [it.path for it in changes if it.status != "deleted" and it.added and _matches(it.path, patterns)]
    plans = {path for folder in {(repo.root / name).parent for name in changed} for path in plan_files(folder)}
    found = [name for name in changed if repo.root / name in plans and Path(name).stem.lower() != "readme"]
    return sorted(name for name in {*named, *found} if repo.read_bytes(name))  # never a link to somewhere else


def _matches(path: str, patterns: Sequence[str]) -> bool:
    forms = {form for pattern in patterns for form in (pattern, pattern.removeprefix("**/"))}
    return any(fnmatchcase(place, form) for place in (path, *parents(path), ".") for form in forms)


def _review(job: Job, repo: Repo, paths: Sequence[Path], base: str | None) -> None:
    """Without `base` the pull request holds plans alone."""
    from planproof.api.managing import load_record
    from planproof.api.reviewing import review

    mode = "plan" if base is None else "code-vs-plan" if paths else "code"
    result = review(
        *paths,
        repo=repo.root,
        mode=mode,
        base=base,
        agent=_input("agent"),
        preset=_input("preset") or None,
        max_cost=_input("max-cost") or None,
        rounds=1,
        write=False,
        fix=False,
    )
    record = load_record(result.run, repo=repo.root)
    facts = {finding.id for finding in result.findings if finding.fact}  # the check has remarked on these
    job.remarks += [remark for remark in annotations(record) if remark.title.partition(" ")[0] not in facts]
    if result.outcome not in ("approved", "revise") or result.stop == "budget":
        ending = Annotation("", 0, "error", "review", f"The review ended {result.outcome}", result.message)
        job.remarks.append(replace(ending, level="warning") if result.outcome == "needs_input" else ending)
    job.pages.append(render_markdown(record))
    job.outputs |= {"outcome": result.outcome, "report": str(repo.root / result.report)}


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _append(variable: str, text: str) -> None:
    if name := os.environ.get(variable):
        with Path(name).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)


if __name__ == "__main__":
    sys.exit(main())
