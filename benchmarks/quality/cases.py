"""Real plans with something planted in them, each beside a checkout that gives nothing away."""

import hashlib
import json
import os
import subprocess
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

LARGEST_PLAN = 40_000


@dataclass
class Case:
    kind: str
    entry: dict
    clone: Path
    text: str = ""
    planted: list[str] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Names its folder without naming its kind."""
        return hashlib.sha256(f"{self.kind} {self.entry['repo']} {self.entry['plan']}".encode()).hexdigest()[:6]


def git(folder, *args, env=None, check=True) -> bytes:
    argv = ["git", "-C", folder, "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", *args]
    return subprocess.run(argv, env=os.environ | (env or {}), capture_output=True, check=check).stdout


def load(kind: str, file: Path, clones: Path, count: int, skip: int) -> list[Case]:
    """Cases in an order that no result bears on: by hash, taking the repositories in turn."""
    by_repo: dict[str, list[Case]] = {}
    for entry in json.loads(file.read_text()):
        if kind == "omissions" and not entry.get("omitted"):
            continue
        clone = clones / entry["repo"].replace("/", "+")
        case = Case(kind, entry, clone / "repo" if (clone / "repo").is_dir() else clone)
        _plant(case)
        if kind == "faults" or len(case.text.encode()) <= LARGEST_PLAN:
            by_repo.setdefault(entry["repo"], []).append(case)
    queues = [sorted(cases, key=lambda case: case.key) for cases in by_repo.values()]
    in_turn = [case for row in zip_longest(*queues) for case in sorted(filter(None, row), key=lambda case: case.key)]
    return in_turn[skip : skip + count]


def _plant(case: Case) -> None:
    entry, edits = case.entry, []
    lines = git(case.clone, "show", f"{entry['plan_commit']}:{entry['plan']}").decode().split("\n")
    if case.kind == "faults":
        edits = [edit for defect in entry["defects"] for edit in defect["edits"]]
        places = [(defect["edits"][0]["line"], defect["why"]) for defect in entry["defects"]]
    elif case.kind == "claims":
        edits = entry["seeds"]
        places = [(seed["line"], seed["why"]) for seed in edits if seed["kind"] != "decoy"]
    else:
        case.omitted, places = entry["omitted"], []
    for edit in edits:
        start, end = edit["span"]
        lines[edit["line"] - 1] = lines[edit["line"] - 1][:start] + edit["new"] + lines[edit["line"] - 1][end:]
    case.text = "\n".join(lines)
    case.planted = [f"{why} The passage: {lines[line - 1].strip()[:600]}" for line, why in places]


def checkout(case: Case, folder: Path) -> Path:
    """The base commit as a repository of one commit: no later history, and no copy of the plan."""
    if not (folder / ".git/done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        index = {"GIT_INDEX_FILE": str(folder.with_suffix(".index"))}
        git(case.clone, "read-tree", case.entry["base"], env=index)
        git(case.clone, f"--work-tree={folder}", "checkout-index", "-a", "-f", env=index, check=False)
        (folder / case.entry["plan"]).unlink(missing_ok=True)
        git(folder, "init", "-q")
        git(folder, "-c", "core.compression=0", "add", "-A", "-f")
        git(folder, "-c", "gc.auto=0", "commit", "-q", "-m", "Base")
        (folder / ".git/done").touch()
    return folder
