"""Writes that leave a file wholly old or wholly new."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from planproof.errors import ChangedMeanwhile, PlanproofError


def read_if_there(path: Path) -> bytes | None:
    """The file's bytes, or None where there is no such file."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PlanproofError(f"cannot read {path}: {error.strerror}. Check the path and its permissions.") from error


def user_folder(variable: str, in_home: str) -> Path:
    """planproof's folder in one of the XDG places."""
    folder = Path(os.environ.get(variable, ""))
    return (folder if folder.is_absolute() else Path.home() / in_home) / "planproof"


def user_state_folder() -> Path:
    """Where planproof keeps what belongs to the user and to no repository."""
    return user_folder("XDG_STATE_HOME", ".local/state")


def cannot_write(path: Path, error: OSError) -> PlanproofError:
    return PlanproofError(
        f"cannot write {path}: {error.strerror}. Free some space or check the permissions, then retry."
    )


def write_atomic(path: Path, data: bytes, *, durable: bool = True, mode: int | None = None) -> None:
    """Replace the file in one step, through a symlink and keeping its mode. `durable` also waits for the disk."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name[:100]}.planproof-{os.urandom(4).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("xb") as file:
            with suppress(FileNotFoundError):
                scratch.chmod(stat.S_IMODE(target.stat().st_mode) if mode is None else mode)
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def replace_if_unchanged(path: Path, expected: bytes | None, data: bytes) -> None:
    """Write `data` only while the file still holds `expected` (None: while there is no file)."""
    if read_if_there(path) != expected:
        raise ChangedMeanwhile(f"{path} changed meanwhile, so it was left alone. Run the command again.")
    write_atomic(path, data)
