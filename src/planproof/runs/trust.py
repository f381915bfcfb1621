"""Tells what this user's planproof wrote here from what came with a clone or an archive.

A sealed file has a `.seal` beside it that nobody else could have made: it is keyed with a secret in the user's state
folder and, for sandboxes where that folder cannot be written, with the identity of the folder that holds the file.
"""

import hmac
import os
from contextlib import suppress
from pathlib import Path

from planproof.errors import PlanproofError
from planproof.files import read_if_there, user_state_folder, write_atomic
from planproof.repo import git


def seal(path: Path, content: bytes) -> None:
    """Vouch for `content`: the file, or the part of it that never changes."""
    secret = user_state_folder() / "key"
    with suppress(OSError):
        secret.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(secret, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(os.urandom(32))
    write_atomic(path.with_suffix(".seal"), b"\n".join(_marks(path, content)))


def is_trusted(path: Path, content: bytes) -> bool:
    marks = (read_if_there(path.with_suffix(".seal")) or b"").split()
    if not set(marks) & set(_marks(path, content)):
        return False
    real = path.resolve()  # a committed run could have been changed by anyone who can push
    return not git.attempt(real.parent, "ls-files", "-z", "--", real.name)


def _marks(path: Path, content: bytes) -> list[bytes]:
    folder = path.parent.resolve()
    keys = [repr([(str(place), place.stat().st_ino) for place in (folder, *folder.parents[:3])]).encode()]
    with suppress(PlanproofError):
        if secret := read_if_there(user_state_folder() / "key"):
            keys.append(secret)
    return [hmac.new(key, content, "sha256").hexdigest().encode() for key in keys]
