"""File contents out of git's object store, without a process for each."""

import subprocess
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from planproof.repo import git

_CHUNK = 1 << 20


class BlobReader:
    """One `git cat-file` that starts at the first read and lives as long as this object."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def read(self, oid: str, limit: int) -> bytes | None:
        """The blob, or None where it is missing or longer than `limit`."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = git.start(self._root, "cat-file", "--batch")
                weakref.finalize(self, _end, self._process)
            assert self._process.stdin and self._process.stdout
            try:
                self._process.stdin.write(f"{oid}\n".encode())
                self._process.stdin.flush()
            except BrokenPipeError:  # git gives up on a blob that a partial clone lacks
                return None
            return _next_blob(self._process.stdout, limit)


def stream_blobs(root: Path, oids: Sequence[str], limit: int) -> Iterator[bytes | None]:
    """Each blob in turn, as `BlobReader.read` gives it, with one in memory at a time."""
    process = git.start(root, "cat-file", "--batch", "--buffer")
    assert process.stdin and process.stdout
    feeder = threading.Thread(target=_feed, args=(process.stdin, oids), daemon=True)
    feeder.start()
    try:
        for _ in oids:
            yield _next_blob(process.stdout, limit)
    finally:
        process.kill()
        feeder.join()
        _end(process)


def _feed(pipe: IO[bytes], oids: Sequence[str]) -> None:
    with suppress(BrokenPipeError), pipe:
        pipe.write("".join(f"{oid}\n" for oid in oids).encode())


def _next_blob(pipe: IO[bytes], limit: int) -> bytes | None:
    header = pipe.readline().split()
    if len(header) != 3:
        return None
    size = int(header[2])
    if size > limit:
        for done in range(0, size + 1, _CHUNK):
            pipe.read(min(_CHUNK, size + 1 - done))
        return None
    data = pipe.read(size)
    pipe.read(1)
    return data


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(BrokenPipeError), process:
        pass
