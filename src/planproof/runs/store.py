"""The state folder: where runs are made, listed and found."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from planproof.errors import PlanproofError
from planproof.files import cannot_write
from planproof.runs.folder import RunFolder, locked

SUMMARY = "summary.json"
_FILLER = frozenset({"a", "an", "the", "of", "to", "for", "and", "in", "on", "with", "plan", "implementation"})


def slug(title: str) -> str:
    """A few keywords that are safe in a file name and on a command line."""
    words = [word for word in re.findall(r"[^\W_]+", title.lower()) if word not in _FILLER]
    return "-".join(words[:5])[:48].strip("-") or "plan"


class Store:
    def __init__(self, root: Path, state_dir: Path | None = None) -> None:
        self.path = state_dir or root / ".planproof"
        self.runs = self.path / "runs"
        if state_dir is None and any(path.is_symlink() for path in (self.path, self.runs)):
            raise PlanproofError(f"{self.path} is or holds a link, and is not followed. Remove it or use --state-dir.")

    def prepare(self) -> None:
        """Make the folder, ignored by git. One of the user's own keeps its other files in git's sight."""
        try:
            ours = not self.path.exists() or self.path.name == ".planproof"
            self.runs.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), ((self.path if ours else self.runs) / ".gitignore").open("x") as file:
                file.write("*\n")
        except OSError as error:
            raise self._unwritable(error) from error

    def create(self, title: str) -> RunFolder:
        self.prepare()
        stem = f"{date.today()}-{slug(title)}"
        for number in count(1):
            path = self.runs / (stem if number == 1 else f"{stem}-{number}")
            try:
                path.mkdir()
                break
            except FileExistsError:
                continue
            except OSError as error:
                raise self._unwritable(error) from error
        return RunFolder(path)

    def _unwritable(self, error: OSError) -> PlanproofError:
        return PlanproofError(
            f"cannot keep runs in {self.path}: {error.strerror}. Make it writable, or use --state-dir."
        )

    def folder(self, name: str) -> RunFolder:
        return RunFolder(self.runs / name)

    def summaries(self) -> Iterator[tuple[str, dict[str, Any] | None]]:
        """Each run's name and cached summary. None: it is missing, or the journal has grown since."""
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.runs) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    continue
                try:  # plain strings: pathlib would double the time for a thousand runs
                    size = os.stat(f"{entry.path}/journal.jsonl").st_size  # noqa: PTH116
                except OSError:
                    continue
                try:
                    with open(f"{entry.path}/{SUMMARY}", "rb") as file:  # noqa: PTH123
                        summary = json.loads(file.read())
                    current = summary["journal_size"] == size and summary["run"] == entry.name
                except (OSError, ValueError, KeyError, TypeError):
                    summary, current = None, False
                if size:
                    yield entry.name, summary if current else None

    def writing(self) -> AbstractContextManager[None]:
        """Held while the user's files are compared and replaced, so that two runs cannot both win."""
        return locked(self.runs / "write.lock", 30, "another run is writing files. Retry when it has finished.")

    def remove(self, name: str) -> None:
        folder = self.folder(name)
        if folder.path.parent != self.runs or folder.path.is_symlink() or not folder.journal.path.exists():
            raise PlanproofError(f"no run {name!r}. `planproof list` shows the runs.")
        with folder.held():
            try:
                shutil.rmtree(folder.path)
            except OSError as error:
                raise cannot_write(folder.path, error) from error
