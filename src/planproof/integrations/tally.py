"""How often the hook has sent a plan back. It is kept outside the repository, which plan mode leaves untouched."""

import json
import time
import zlib
from contextlib import suppress

from planproof.errors import PlanproofError
from planproof.files import user_state_folder, write_atomic

KEPT_SECONDS = 30 * 24 * 3600


class Tally:
    """A conversation reuses one file for all of its plans, so a count ends when the user has been shown its plan."""

    def __init__(self, key: str, title: str | None) -> None:
        self._path = user_state_folder() / "hook" / f"{zlib.crc32(key.encode(errors='replace')):08x}.json"
        self._title = title or ""
        self.returns, self.offered = 0, False
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(self._path.read_bytes())
            self.offered = bool(saved["offered"])
            if saved["shown"] in (None, self._title):
                self.returns = int(saved["returns"])

    def sent_back(self, *, offered: bool) -> None:
        self.offered |= offered
        self._save(self.returns + 1)
        with suppress(OSError):
            for old in self._path.parent.iterdir():
                if old.stat().st_mtime < time.time() - KEPT_SECONDS:
                    old.unlink()

    def passed(self) -> None:
        if self.returns:
            with suppress(PlanproofError):
                self._save(0)

    def gave_up(self) -> None:
        """The count holds until the plan passes, or one with another title takes its place."""
        with suppress(PlanproofError):
            self._save(self.returns, shown=self._title)

    def _save(self, returns: int, shown: str | None = None) -> None:
        data = json.dumps({"returns": returns, "offered": self.offered, "shown": shown})
        write_atomic(self._path, data.encode(), durable=False)
