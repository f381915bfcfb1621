"""Where a command works: the repository, the settings in force, and the runs that are kept there."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planproof.errors import PlanproofError
from planproof.repo import open_repo
from planproof.review.result import RunSummary
from planproof.runs.store import Store
from planproof.settings import load_settings

if TYPE_CHECKING:
    from planproof.review.run import Run

PathLike = str | Path | None


class Listed(RunSummary):
    """A run's cached summary, with what it takes to pick a run without opening its journal."""

    journal_size: int = 0
    started: float = 0
    findings: list[str] = []
    can_undo: bool = False
    texts: str = ""
    """The names and fingerprints of the plans as the run left them."""
    touched: float = 0


class Place:
    def __init__(self, repo: PathLike, flags: Mapping[str, Any]) -> None:
        self.repo = open_repo(Path(repo) if repo else None)
        if self.repo.rev:
            raise PlanproofError(f"{self.repo.root} has no work tree. Review in a checkout, or use `check --at`.")
        self.root = self.repo.root
        given = {key: str(value) if isinstance(value, Path) else value for key, value in flags.items()}
        self.settings = load_settings(self.root, given)
        self.store = Store(self.root, self.path_setting("state_dir"))

    def path_setting(self, key: str) -> Path | None:
        """A path from a flag or a variable starts at the working directory; one from a file, at the repository."""
        if not (value := self.settings.get(key)):
            return None
        typed = self.settings.source(key).startswith(("--", "PLANPROOF_"))
        return (Path.cwd() if typed else self.root) / Path(value).expanduser()

    def name_of(self, path: Path) -> str:
        return self.repo.relative(path) or str(path.resolve())

    @property
    def where(self) -> list[str]:
        """The flags with which another command, in the same working directory, finds these runs."""
        here, flags = Path.cwd().resolve(), []
        above = [folder for folder in (here, *here.parents) if (folder / ".git").exists()]
        if self.root != (above[0] if above else here):
            flags += ["--repo", str(self.root.relative_to(here) if self.root.is_relative_to(here) else self.root)]
        if self.settings.source("state_dir").startswith("--"):
            flags += ["--state-dir", self.settings.get("state_dir")]
        return flags

    def runs(self) -> list[Listed]:
        """The newest first."""
        found = sorted((self._listed(*each) for each in self.store.summaries()), key=lambda run: -run.started)
        last_word = {run.texts: run.unapplied for run in sorted(found, key=lambda run: run.touched) if run.texts}
        for number, run in enumerate(found, 1):
            run.number = number
            run.unapplied &= last_word.get(run.texts, True)  # another run may have written the same text since
            if run.outcome in ("running", "interrupted"):
                run.outcome = "running" if self.store.folder(run.run).is_held() else "interrupted"
        return found

    def find(self, run: str | int | None, fits: Callable[[Listed], bool] = lambda _: True) -> str:
        """The name of the run that the user means. With none given: the newest that fits, or else the newest."""
        runs = self.runs()
        if not runs:
            raise PlanproofError(f"there is no run in {self.store.path}. Start one with `planproof review`.")
        if run is None:
            return next(filter(fits, runs), runs[0]).run
        text = str(run)
        exact = [each.run for each in runs if text in (each.run, str(each.number))]
        found = exact or [each.run for each in runs if text and not text.isdigit() and each.run.startswith(text)]
        if len(found) != 1:
            cause = f"{len(found)} runs begin with {text!r}" if found else f"there is no run {text!r}"
            raise PlanproofError(f"{cause}. `planproof list` shows their names and numbers.")
        return found[0]

    def open(self, name: str) -> "Run":
        from planproof.review.run import Run  # `list` has no need of it

        return Run.open(self.repo, self.store, self.store.folder(name))

    @contextmanager
    def holding(self, name: str) -> "Iterator[Run]":
        """The run, for this process alone to change."""
        if not self.open(name).trusted:
            raise PlanproofError(
                f"run {name} was not made here (it came with a clone or a copy), so it can only be read. Review again."
            )
        with self.store.folder(name).held():
            yield self.open(name)

    def _listed(self, name: str, summary: dict[str, Any] | None) -> Listed:
        try:
            return Listed.model_validate(summary) if summary else self._summarised(name)
        except ValueError:
            return self._summarised(name)

    def _summarised(self, name: str) -> Listed:
        from planproof.api.records import record_of, summary_of

        try:
            run = self.open(name)
        except PlanproofError:  # opening it says why; it must still be there to see and to delete
            at = self.store.folder(name).journal.path.stat().st_mtime
            blank = {"rounds": 0, "targets": [], "planner": None, "reviewers": [], "open": 0, "unapplied": False}
            times = {"started": at, "created": timestamp(at), "updated": timestamp(at)}
            shown = {"run": name, "title": "(its journal cannot be read)", "mode": "plan", "preset": "?"}
            return Listed.model_validate({**shown, "outcome": "failed", **blank, **times})
        return summary_of(run, record_of(run))


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).astimezone().isoformat(timespec="seconds")
