"""Whether a version that a plan names fits what a manifest asks for."""

import re

from planproof.repo.patterns import lazy_pattern

_LIMIT = lazy_pattern(r"(\^|~[>=]?|[<>]=?|!=|=*)\s*v?(\d+(?:\.\d+)*)")


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part[:9]) for part in re.findall(r"\d+", version))


def fits(stated: str, declared: str, *, bare_is_caret: bool = False) -> bool | None:
    """None where the manifest gives no version. "1.2" stands for any 1.2.x, on either side."""
    choices = [limits for part in declared.split("|") if (limits := _LIMIT.findall(part.partition("-0.")[0]))]
    if not choices:
        return None
    bare = "^" if bare_is_caret else "="
    return any(all(_allows(sign or bare, numbers(it), numbers(stated)) for sign, it in limits) for limits in choices)


def _allows(sign: str, limit: tuple[int, ...], version: tuple[int, ...]) -> bool:
    shared = min(len(limit), len(version))
    if sign == "!=":
        return True
    if sign == "<":
        return version + (0,) * (len(limit) - shared) < limit
    if sign == "<=":
        return version[:shared] <= limit[:shared]
    if version[:shared] < limit[:shared]:
        return False
    if sign.startswith(">"):
        return True
    fixed = {
        "^": next((at + 1 for at, part in enumerate(limit) if part), len(limit)),
        "~": 2,
        "~>": len(limit) - 1,
        "~=": len(limit) - 1,
    }.get(sign, shared)
    return version[: min(fixed, shared)] == limit[: min(fixed, shared)]
