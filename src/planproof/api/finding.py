"""Where plans are kept, and which of them is the newest."""

import json
from contextlib import suppress
from pathlib import Path

from planproof.api.checking import FILED_AWAY
from planproof.api.place import Place
from planproof.document import parse, plan_files, read_source
from planproof.errors import PlanproofError
from planproof.facts import check_plans

USUAL_FOLDERS = ("docs/plans", ".claude/plans")
_COMPANIONS = ("plan.md", "tasks.md")
_MOST_TRIED = 20


def plan_folders(place: Place) -> list[Path]:
    """The folders of this repository's plans: `--dir`, or else Claude Code's own and the usual ones."""
    if folder := place.path_setting("dir"):
        return [folder]
    return list(
        dict.fromkeys([*filter(None, [claude_plans_folder(place)]), *(place.root / name for name in USUAL_FOLDERS)])
    )


def claude_plans_folder(place: Place) -> Path | None:
    users = Path.home() / ".claude/settings.json"
    for file in (place.root / ".claude/settings.local.json", place.root / ".claude/settings.json", users):
        with suppress(OSError, ValueError, LookupError, TypeError, RuntimeError):
            folder = (place.root / Path(json.loads(file.read_bytes())["plansDirectory"]).expanduser()).resolve()
            if file == users or (folder.is_relative_to(place.root) and ".git" not in folder.parts):
                return folder
    return None


def plans_in(place: Place, folder: Path) -> list[Path]:
    """A link in a repository must not lead a review to a file outside it."""
    inside = folder.absolute().is_relative_to(place.root)
    return [path for path in plan_files(folder) if not inside or path.resolve().is_relative_to(place.root)]


def newest_plan(place: Place, *, built: bool = False) -> list[Path]:
    """The files of the newest plan, if there is one. A completed plan comes last, unless a `built` one is wanted."""
    folders = {path: folder for folder in plan_folders(place) for path in plans_in(place, folder)}
    found = list(folders)
    current = [path for path in found if FILED_AWAY.isdisjoint(path.relative_to(folders[path]).parts)]
    if not found and not place.settings.get("dir"):
        found = [path for path in _newest_first(plan_files(Path.home() / ".claude/plans")) if _fits(place, path)]
    if not found:
        return []
    unfinished = (path for path in _newest_first([] if built else current) if not _is_completed(path))
    newest = next(unfinished, _newest_first(found)[0])
    companions = [newest.with_name(name) for name in _COMPANIONS]
    return [path for path in companions if path in found] if newest in companions else [newest]


def _newest_first(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (path.stat().st_mtime, path.name), reverse=True)[:_MOST_TRIED]


def _is_completed(path: Path) -> bool:
    try:
        return parse(read_source(path).text, str(path)).completed
    except PlanproofError:  # reading it as the target says why
        return False


def _fits(place: Place, path: Path) -> bool:
    """Whether at least half of the files that the plan takes to be there are in this repository."""
    try:
        (facts,) = check_plans([parse(read_source(path).text, str(path))], place.repo)
    except PlanproofError:
        return False
    verdicts = {
        claim.text: claim.verdict for claim in facts.claims if claim.kind == "path" and claim.verdict != "planned"
    }
    confirmed = sum(verdict == "confirmed" for verdict in verdicts.values())
    return confirmed > 0 and confirmed * 2 >= len(verdicts)
