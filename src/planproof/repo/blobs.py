"""File contents out of git's object store, without a process for each."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from planproof.repo import git

_CHUNK = 1 << 20


class BlobReader:
    def __init__(self, root: Path) -> None:
        self._cat_file = git.Dialogue(root, "cat-file", "--batch")

    def read(self, oid: str, limit: int) -> bytes | None:
        """The blob, or None where it is longer than `limit`, or missing as in a partial clone."""
        return self._cat_file.ask(f"{oid}\n", lambda answer: _next_blob(answer, limit))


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
        git.end(process)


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
