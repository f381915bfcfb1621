"""Regular expressions that are cheap: compiled only when they are used, and built to share their work."""

import re
from collections.abc import Collection
from itertools import groupby
from typing import cast

from planproof import precompiled


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(precompiled.pattern(self._source, self._flags), name)
        setattr(self, name, found)  # so that later calls come no more through here
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, for a module's constants. Call its methods: the functions of `re` do not take it.

    Compiling takes longer than matching a whole plan, and most plans need only some of the expressions.
    """
    return cast("re.Pattern[str]", _Lazy(source, flags))


def any_of(needles: Collection[bytes]) -> bytes:
    """An expression that is found wherever one of the needles is.

    Shared beginnings are written once, so that the time to search hardly grows with the number of needles.
    """
    if b"" in needles:
        return b""
    groups = groupby(sorted(needles), key=lambda needle: needle[:1])
    branches = [re.escape(first) + any_of([needle[1:] for needle in group]) for first, group in groups]
    return branches[0] if len(branches) == 1 else b"(?:" + b"|".join(branches) + b")"
