"""Changes to the user's files. Each is in the journal before it is made, so it can be finished or taken back."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from planproof.errors import ChangedMeanwhile, PlanproofError
from planproof.files import cannot_write, read_if_there, write_atomic


class FileWrite(BaseModel):
    model_config = ConfigDict(defer_build=True, ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    """Relative to the repository, or absolute for a plan outside it."""
    before: bytes | None
    """None: there was no such file."""
    after: bytes
    new_folders: int = 0
    """How many of the folders above it did not exist."""


def planned_write(root: Path, name: str, before: bytes | None, after: bytes) -> FileWrite:
    missing = sum(not folder.exists() for folder in (root / name).parents)
    return FileWrite(name=name, before=before, after=after, new_folders=missing)


def perform(root: Path, writes: Sequence[FileWrite]) -> None:
    """Make all of the writes or none. Those that an interrupted attempt has made already are kept."""
    found = {write.name: read_if_there(root / write.name) for write in writes}
    if changed := [write.name for write in writes if found[write.name] not in (write.before, write.after)]:
        restore(root, writes)
        raise ChangedMeanwhile(f"{', '.join(changed)} changed meanwhile, so nothing was written.")
    try:
        for write in writes:
            if found[write.name] != write.after:
                write_atomic(root / write.name, write.after)
    except PlanproofError:
        restore(root, writes)
        raise


def restore(root: Path, writes: Sequence[FileWrite]) -> list[str]:
    """Take the writes back, the last first. Returns the files that hold someone else's change, and were kept."""
    kept = []
    for name in dict.fromkeys(write.name for write in reversed(writes)):
        path = root / name
        found = wanted = read_if_there(path)
        own = [write for write in writes if write.name == name]
        for write in reversed(own):
            if wanted == write.after:
                wanted = write.before
        if wanted != own[0].before:
            kept.append(name)
        if wanted is None and name not in kept:
            _remove(path, own[0].new_folders)
        elif wanted is not None and wanted != found:
            write_atomic(path, wanted)
    return kept


def _remove(path: Path, folders: int) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error
    for folder in path.parents[:folders]:
        with suppress(OSError):
            folder.rmdir()
