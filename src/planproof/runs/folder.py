"""One run's folder: its journal, its lock, and the views beside them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from planproof.errors import PlanproofError
from planproof.files import cannot_write, read_if_there, write_atomic
from planproof.runs.journal import Journal


class Busy(PlanproofError):
    """Another process holds the lock."""


@contextmanager
def locked(path: Path, wait: float, busy: str) -> Iterator[None]:
    """Hold a lock that the system gives up when this process dies, however it dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise Busy(busy) from None
    except OSError as error:
        raise cannot_write(path, error) from error
    try:
        yield
    finally:
        lock.release()


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        self.journal = Journal(path / "journal.jsonl")
        self.report = path / "report.html"

    @contextmanager
    def held(self) -> Iterator[None]:
        busy = f"another process holds run {self.name}. `planproof status {self.name} --wait` waits for it."
        with locked(self.path / "lock", 0.5, busy):  # `is_held` takes the lock for a moment
            yield

    def is_held(self) -> bool:
        try:
            with locked(self.path / "lock", 0, ""):
                return False
        except PlanproofError as error:
            return isinstance(error, Busy)

    def put(self, name: str, content: str | bytes) -> Path:
        """Write a view. Views can be made again from the journal, so this does not wait for the disk."""
        path = self.path / name
        data = content.encode("utf-8", "replace") if isinstance(content, str) else content
        if read_if_there(path) != data:
            write_atomic(path, data, durable=False)
        return path
