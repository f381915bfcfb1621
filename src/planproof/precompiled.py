"""The checker's own expressions and cue tables, kept between runs as Python keeps bytecode.

Compiling them costs half as much as checking a plan. An entry is filed under its whole source, so it is never stale,
and nothing of a plan or a repository is kept. A cache that is missing, damaged or read-only costs only that time.
"""

import marshal
import os
import re
import sys
from array import array
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from planproof.errors import PlanproofError
from planproof.files import user_folder, write_atomic

T = TypeVar("T")
_RE: Any = re  # for its private parts
_MOST_ENTRIES = 2000  # several times what one version has, so that those of older ones go in the end
_fresh: dict[tuple[str, int | None], Callable[[], object]] = {}


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile`, for an expression that is part of planproof."""
    if kept := _kept().get((source, int(flags))):
        return _assemble(source, *kept)
    compiled = re.compile(source, flags)
    _fresh[source, int(flags)] = lambda: _take_apart(compiled, flags)
    return compiled


def toml(source: str) -> dict[str, Any]:
    """`tomllib.loads`, for a file that is part of planproof."""
    tables: dict[str, Any] | None = _kept().get((source, None))
    if tables is None:
        import tomllib

        tables = tomllib.loads(source)
        _fresh[source, None] = lambda: tables
    return tables


def save() -> None:
    """Add what this process had to compile. Only the command does so: the library writes no cache."""
    if not _fresh:
        return
    with suppress(OSError, RuntimeError, PlanproofError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        if not os.access(_path().parent, os.W_OK):
            return  # before the work of taking patterns apart
        entries = _kept() if len(_kept()) < _MOST_ENTRIES else {}
        data = marshal.dumps(entries | {key: make() for key, make in _fresh.items()})
        write_atomic(_path(), _checksum(data) + data, durable=False)


def _path() -> Path:
    python = f"{sys.implementation.name}-{sys.hexversion:x}-{sys.byteorder}"
    return user_folder("XDG_CACHE_HOME", ".cache") / f"precompiled-{python}"


@cache
def _kept() -> dict[tuple[str, int | None], Any]:
    with suppress(OSError, RuntimeError):  # RuntimeError: there is no home folder
        data = _path().read_bytes()
        if data[4:] and data[:4] == _checksum(data[4:]):
            return dict(marshal.loads(data[4:]))
    return {}


def _checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(4)


def _take_apart(compiled: re.Pattern[str], flags: int) -> tuple[int, bytes, int, dict[str, int]] | None:
    """What `_assemble` needs. `re` has no public way to get it, so it counts only if it makes the very same pattern."""
    try:
        code = _RE._compiler._code(_RE._parser.parse(compiled.pattern, int(flags)), int(flags))
        parts = (compiled.flags, array("I", code).tobytes(), compiled.groups, dict(compiled.groupindex))
        return parts if _assemble(compiled.pattern, *parts) == compiled else None
    except Exception:
        return None


def _assemble(source: str, flags: int, code: bytes, groups: int, numbers: dict[str, int]) -> re.Pattern[str]:
    names = {number: name for name, number in numbers.items()}
    by_number = tuple(map(names.get, range(groups + 1)))
    steps = array("I", code).tolist()
    compiled: re.Pattern[str] = _RE._compiler._sre.compile(source, flags, steps, groups, numbers, by_number)
    return compiled
