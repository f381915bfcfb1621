"""The project's baseline: written once by the planner, dated, tied to a commit, and reused by later runs."""

from collections import Counter
from datetime import date

from pydantic import ValidationError

from planproof.errors import PlanproofError
from planproof.files import read_if_there, write_atomic
from planproof.repo import Repo, git
from planproof.repo.manifests import Manifests
from planproof.review.calls import Errand, ask_one
from planproof.review.events import Baselined
from planproof.review.model import Model
from planproof.review.prompts import render
from planproof.review.replies import Ask, Markdown
from planproof.review.run import Run
from planproof.review.state import BASELINE
from planproof.review.steps.asking import new_questions
from planproof.runs.trust import is_trusted, seal

SCAN = "Scan the project now (one call)"
KEEP = "Keep the old baseline"
LIGHT = "Use a light baseline, made without a model"
STALE_DAYS, STALE_FILES = 30, 50
_FILE = "baseline.json"


class Baseline(Model):
    format: int = 1
    written: date
    commit: str | None
    markdown: str

    def __str__(self) -> str:
        return f"Baseline of {self.written}, at commit {(self.commit or 'none')[:12]}.\n\n{self.markdown}"


async def baseline(run: Run) -> Baselined:
    state, kept = run.state, _kept(run)
    stale = _why_stale(run.repo, kept) if kept else None
    answer = next((each.answer for each in state.questions.values() if each.asked_by == BASELINE), None)
    if state.options.baseline is False or answer == LIGHT:
        return Baselined(markdown=outline(run.repo), notes=["The baseline is a light one, made without a model."])
    if kept and not state.options.rescan and answer != SCAN and (not stale or answer == KEEP):
        return Baselined(markdown=str(kept), notes=[f"The baseline of {kept.written} was reused."])
    if not (state.options.rescan or state.options.baseline or answer):
        ask = Ask(
            question=f"The project's baseline is stale: {stale}. Scan again?"
            if kept
            else "Scan the project for a baseline?",
            why="The planner describes the project once, and both sides are given that in this run and in later ones.",
            options=[SCAN, KEEP, LIGHT] if kept else [SCAN, LIGHT],
        )
        return Baselined(markdown=None, questions=new_questions(state, [(BASELINE, ask)], 0))
    assert state.planner
    prompt = render("baseline", outline=outline(run.repo))
    reply, _ = await ask_one(run, Errand("baseline", "baseline", state.planner, 1, Markdown, prompt))
    fresh = Baseline(written=date.today(), commit=run.repo.head(), markdown=reply.markdown)
    data = fresh.model_dump_json(indent=1).encode()
    write_atomic(run.store.path / _FILE, data)
    seal(run.store.path / _FILE, data)
    return Baselined(markdown=str(fresh))


def read_choice(answer: str, options: list[str]) -> str:
    """The option that a free answer means."""
    words = {
        "yes": SCAN,
        "y": SCAN,
        "scan": SCAN,
        "rescan": SCAN,
        "keep": KEEP,
        "light": LIGHT,
        "no": options[1],
        "n": options[1],
    }
    choice = answer if answer in options else words.get(answer.strip().lower())
    if choice not in options:
        raise PlanproofError(f"{answer!r} does not say whether to scan. Answer yes, no, or an option's number.")
    return choice


def outline(repo: Repo) -> str:
    """What the manifests and the list of files tell."""
    lines = [f"Files: {len(repo.files)}"]
    for manifest in sorted(Manifests(repo).all, key=lambda each: each.path.count("/"))[:8]:
        lines.append(f"{manifest.path} ({manifest.language}): {manifest.name}")
        lines += [f"  depends on {', '.join(list(manifest.dependencies)[:25])}"] if manifest.dependencies else []
        lines += [f"  scripts: {', '.join(list(manifest.scripts)[:20])}"] if manifest.scripts else []
    folders = Counter("/".join(path.split("/")[:-1][:2]) for path in sorted(repo.files) if "/" in path)
    lines += [f"{folder}/ ({count} files)" for folder, count in sorted(folders.most_common(40))]
    lines.append("At the top: " + ", ".join(sorted(path for path in repo.files if "/" not in path)[:40]))
    return "\n".join(lines)


def _kept(run: Run) -> Baseline | None:
    path = run.store.path / _FILE
    if path.is_symlink():
        raise PlanproofError(f"{path} is a link, and is not followed. Remove it.")
    data = read_if_there(path)
    try:
        return Baseline.model_validate_json(data) if data and is_trusted(path, data) else None
    except ValidationError:
        return None


def _why_stale(repo: Repo, kept: Baseline) -> str | None:
    if (days := (date.today() - kept.written).days) > STALE_DAYS:
        return f"it is {days} days old"
    if not kept.commit or kept.commit == repo.head():
        return None
    listing = git.attempt(repo.root, "diff-tree", "-r", "-z", "--name-only", kept.commit, "HEAD")
    if listing is None:
        return "its commit is gone"
    changed = len(git.split(listing))
    return f"{changed} files have changed since" if changed >= min(STALE_FILES, max(len(repo.files) // 4, 5)) else None
