"""The append-only journal that is the truth of a run: one JSON object a line, the first naming the format."""

import base64
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from planproof.errors import PlanproofError
from planproof.files import cannot_write, read_if_there, write_atomic

FORMAT = 1


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode()


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._length = 0  # bytes of whole lines; a torn line beyond them is overwritten by the next append
        self._count = 0

    def read(self) -> list[bytes]:
        """Every whole line. Reading never changes the file, so it is safe while another process appends."""
        data = read_if_there(self.path) or b""
        lines = data.split(b"\n")[:-1]
        if not lines:
            raise self.damaged(1)
        for number, line in enumerate(lines, 1):
            try:
                entry = json.loads(line)
            except (ValueError, RecursionError):
                entry = None
            if number == 1 and isinstance(entry, dict):
                self._refuse_newer(entry.get("format"))
            if not isinstance(entry, dict) or entry.get("n") != number:
                if not 1 < number == len(lines) or entry is not None:
                    raise self.damaged(number)
                lines.pop()  # a crash can also leave a last line that has its end but not its middle
        self._length, self._count = sum(len(line) + 1 for line in lines), len(lines)
        return lines

    def next_line(self, entry: dict[str, Any]) -> bytes:
        head = {"n": self._count + 1} if self._count else {"format": FORMAT, "n": 1}
        return json.dumps({**head, **entry}, ensure_ascii=False, default=_base64).encode("utf-8", "replace")

    def append(self, entry: dict[str, Any]) -> bytes:
        """Put the entry on disk, and return its line."""
        line = self.next_line(entry)
        if not self._count:  # a journal is there with its first line, or not at all
            write_atomic(self.path, line + b"\n")
            self._length, self._count = len(line) + 1, 1
            return line
        try:
            with self.path.open("ab") as file:
                file.truncate(self._length)
                file.write(line + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            with suppress(OSError):
                os.truncate(self.path, self._length)
            raise cannot_write(self.path, error) from error
        self._length += len(line) + 1
        self._count += 1
        return line

    def damaged(self, line: int) -> PlanproofError:
        run = self.path.parent.name
        return PlanproofError(
            f"the journal of run {run} is damaged at line {line}, and was left as it is. Its plans are still in "
            f"{self.path.parent}; review again, or `planproof delete {run}`."
        )

    def _refuse_newer(self, version: object) -> None:
        if not isinstance(version, int):
            raise self.damaged(1)
        if version > FORMAT:
            raise PlanproofError(
                f"run {self.path.parent.name} has journal format {version}, and this planproof reads up to {FORMAT}. "
                "Upgrade planproof to open it."
            )
