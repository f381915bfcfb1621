"""Whether a version that a plan names fits what a manifest asks for."""

import re

from planproof.repo.patterns import lazy_pattern

_LIMIT = lazy_pattern(r"(\^|~[>=]?|[<>]=?|!=|=*)\s*v?(\d+(?:\.\d+)*)")
_NO_NUMBER = lazy_pattern(r"[$/:#]|^[a-z]{2}")  # a variable, a path, an address, a branch or a tag
_INTERVAL = lazy_pattern(r"(?:[\[(]|(?=[\d.]+ - ))([\d.]*)(?:, ?| - )([\d.]*)[\])]?")
_LABEL = lazy_pattern(r"(?<=\d)(?:[-+]|\.?[A-Za-z])[\w.+-]*")  # "-beta.1", "rc2", ".Final", ".x"


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part[:9]) for part in re.findall(r"\d+", version))


def fits(stated: str, declared: str, *, bare_is_caret: bool = False) -> bool | None:
    """None where the manifest gives no version. "1.2" stands for any 1.2.x, on either side."""
    choices = _choices(declared)
    if not choices:
        return None
    bare = "^" if bare_is_caret else "="
    return any(all(_allows(sign or bare, numbers(it), numbers(stated)) for sign, it in limits) for limits in choices)


def written(declared: str) -> list[str]:
    """The versions that a requirement spells out as its start: 1.2 of ">=1.2,<2"."""
    return [it for limits in _choices(declared) for sign, it in limits if sign[:1] not in ("<", "!")]


def same(one: str, other: str) -> bool:
    """Whether two versions agree in all the places that both give."""
    return all(a == b for a, b in zip(numbers(one), numbers(other), strict=False))


def _choices(declared: str) -> list[list[tuple[str, str]]]:
    if _NO_NUMBER.search(declared):
        return []
    declared = _INTERVAL.sub(lambda it: f">={it[1] or 0}" + (f" <={it[2]}" if it[2] else ""), declared)
    return [limits for part in _LABEL.sub("", declared).split("|") if (limits := _LIMIT.findall(part))]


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
