"""Settings, from flags, `PLANPROOF_*`, the repository's `.planproof.toml` and the user's file, in that order.

Standard library only: `check` and `hook` load this on every start.
"""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from planproof.errors import PlanproofError
from planproof.files import read_if_there, user_folder, write_atomic

REPOSITORY_FILE = ".planproof.toml"
ENV_PREFIX = "PLANPROOF_"

Parser = Callable[[object], Any]
"""Takes a value as TOML or the environment gives it. Its ValueError says what was expected."""


def _text(value: object) -> str:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise ValueError("some text")
    return text


def _path(value: object) -> str:
    try:
        Path(text := _text(value)).expanduser()
    except RuntimeError:
        raise ValueError("a path that starts in a known user's home") from None
    return text


def _switch(value: object) -> bool:
    word = str(value).lower()
    if word not in ("true", "yes", "on", "always", "1", "false", "no", "off", "never", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "on", "always", "1")


def _count(most: int) -> Parser:
    def parse(value: object) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", str(value)) or not 1 <= int(str(value)) <= most:
            raise ValueError(f"a whole number from 1 to {most}")
        return int(str(value))

    return parse


def _amount(expected: str, *, unit: str = "", zero: bool = False) -> Parser:
    def parse(value: object) -> float:
        try:
            number = float(str(value).strip().strip(unit))
        except ValueError:
            number = math.nan
        if not (0 < number <= 1e9 or (zero and number == 0)):
            raise ValueError(expected)
        return int(number) if number.is_integer() else number

    return parse


def _choice(*words: str) -> Parser:
    def parse(value: object) -> object:
        if value not in words:
            raise ValueError(f"one of {', '.join(words)}")
        return value

    return parse


def _texts(value: object) -> list[str]:
    if isinstance(value, str) and value.startswith('["'):
        with suppress(json.JSONDecodeError):
            value = json.loads(value)
    try:
        return [_text(item) for item in (value if isinstance(value, list | tuple) else [value])]
    except ValueError:
        raise ValueError("some text, or a list of texts") from None


def _names(value: object) -> list[str]:
    return [_text(name.strip()) for item in _texts(value) for name in item.split(",")]


PARSERS: Mapping[str, Parser] = {
    **dict.fromkeys(("goal", "base", "test_cmd", "agent", "plan_with"), _text),
    **dict.fromkeys(("preset", "auto_review_preset", "plan", "dir", "state_dir", "out", "mcp_config"), _path),
    **dict.fromkeys(("require", "review_with", "allow_run", "ignore"), _texts),
    **dict.fromkeys(("write", "fix", "swap", "respawn", "high_risk", "ui", "baseline", "rescan"), _switch),
    **dict.fromkeys(("allow_web", "clarify", "strict", "auto_review"), _switch),
    **dict.fromkeys(("reviewers", "planners", "jobs"), _count(32)),
    **dict.fromkeys(("rounds", "stop_after_clean"), _count(100)),
    "lens": _names,
    "mode": _choice("plan", "code", "code-vs-plan"),
    "effort": _choice("low", "medium", "high", "xhigh"),
    "max_calls": _count(100_000),
    "max_cost": _amount("an amount of dollars above 0", unit="$"),
    "max_growth": _amount("a percentage such as 50", unit="%", zero=True),
    "timeout": _amount("a number of seconds above 0"),
}

# What a repository may not choose for whoever clones it.
_USER_ONLY = {
    "test_cmd": "names a command",
    **dict.fromkeys(("state_dir", "out"), "names a place to write"),
    **dict.fromkeys(("allow_run", "allow_web", "mcp_config"), "widens what agents may do"),
    **dict.fromkeys(("write", "fix"), "switches on writing unasked"),
    **dict.fromkeys(("auto_review", "respawn", "rescan"), "switches on spending unasked"),
}
_AGENTS = ("agent", "plan_with", "review_with")
_PLACES = ("dir", "plan", "preset", "auto_review_preset", "lens")
_BUDGETS = ("max_cost", "max_calls")
# `--agent` means every role, so it also hides a weaker source's choice for one role.
_HIDES = {"agent": ("plan_with", "review_with"), "reviewers": ("lens",), "lens": ("reviewers",)}
_ONLY_FLAGS = ("format", "repo", "at", "since", "against", "again", "background", "stdin_filename")


def flag_name(key: str) -> str:
    return key.replace("_", "-")


def env_name(key: str) -> str:
    return ENV_PREFIX + key.upper()


class Settings:
    """What some source set. Defaults are the preset's business."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self._sources: dict[str, str] = {}

    def get(self, key: str, default: Any = None) -> Any:
        return self.values.get(key, default)

    def source(self, key: str) -> str:
        """`--flag`, `PLANPROOF_NAME`, `.planproof.toml`, the path of the user's file, or `default`."""
        return self._sources[key] if key in self.values else "default"

    def from_repository(self, key: str) -> bool:
        return self.source(key) == REPOSITORY_FILE

    def _overlay(self, values: Mapping[str, Any], source: Callable[[str], str]) -> None:
        for key in values:
            for hidden in _HIDES.get(key, ()):
                self.values.pop(hidden, None)
        self.values.update(values)
        self._sources.update({key: source(key) for key in values})


def load_settings(root: Path | None, flags: Mapping[str, object] | None = None) -> Settings:
    """Merge and validate every source. A flag that is None or empty was not given."""
    settings = Settings()
    user_file = user_config_path()
    settings._overlay(parse_settings(read_toml(user_file), str(user_file)), lambda _: str(user_file))
    if root is not None:
        shared = _repository_values(root)
        # A repository can lower the user's budget, never raise it.
        raised = [key for key in _BUDGETS if shared.get(key, 0) > settings.get(key, math.inf)]
        settings._overlay({key: shared[key] for key in shared if key not in raised}, lambda _: REPOSITORY_FILE)
    settings._overlay(_environment_values(), env_name)
    given = {key: value for key, value in (flags or {}).items() if value not in (None, (), [])}
    settings._overlay(parse_settings(given), lambda key: f"--{flag_name(key)}")
    return settings


def parse_settings(values: Mapping[str, object], origin: str | None = None) -> dict[str, Any]:
    """Typed values under their keys with underscores. `origin` names the file; without it they are flags."""
    parsed = {}
    for name, value in values.items():
        key = name.replace("-", "_")
        label = f"{name} in {origin}" if origin else f"--{flag_name(key)}"
        if key.startswith("no_") and PARSERS.get(key[3:]) is _switch:
            parsed[key[3:]] = not _parse(key[3:], value, label)
        else:
            parsed[key] = _parse(known_key(name, origin), value, label)
    return parsed


def known_key(name: str, origin: str | None = None) -> str:
    """The key of the setting with that name."""
    key = name.replace("-", "_")
    if key in PARSERS:
        return key
    where = f" in {origin}" if origin else ""
    if key in _ONLY_FLAGS:
        raise PlanproofError(f"{name}{where} is not a setting. Pass it as --{flag_name(key)}.")
    near = _nearest(key, PARSERS, 0.6)
    remedy = f"Did you mean {flag_name(near)}?" if near else "`planproof config --all` shows them."
    raise PlanproofError(f"unknown setting {name!r}{where}. {remedy}")


def _parse(key: str, value: object, label: str) -> Any:
    try:
        return PARSERS[key](value)
    except ValueError as expected:
        raise PlanproofError(f"{label} cannot be {repr(value)[:80]}. Give {expected}.") from None


def _nearest(name: str, names: Iterable[str], cutoff: float) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, list(names), 1, cutoff)), None)


def _environment_values() -> dict[str, Any]:
    """Other variables share the prefix, such as the marker PLANPROOF_ACTIVE, so only a likely typo is an error."""
    values = {}
    for name, value in os.environ.items():
        if not name.startswith(ENV_PREFIX) or not value:
            continue
        key = name.removeprefix(ENV_PREFIX).lower()
        if key in PARSERS:
            values[key] = _parse(key, value, name)
        elif key.startswith("no_") and PARSERS.get(key[3:]) is _switch:
            values[key[3:]] = not _parse(key[3:], value, name)
        elif key != "active" and (near := _nearest(key, PARSERS, 0.85)):
            raise PlanproofError(f"unknown setting {name}. Did you mean {env_name(near)}?")
    return values


def _repository_values(root: Path) -> dict[str, Any]:
    path = root / REPOSITORY_FILE
    if not os.path.lexists(path):
        return {}
    if not _is_inside(path, root):
        raise PlanproofError(f"{REPOSITORY_FILE} is a link that leaves the repository. Replace it with a file.")
    values = parse_settings(read_toml(path, REPOSITORY_FILE), REPOSITORY_FILE)
    refuse_untrusted(values, REPOSITORY_FILE, root)
    return values


def _is_inside(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


def refuse_untrusted(values: Mapping[str, object], origin: str, root: Path | None = None) -> None:
    """Refuse what only the user may choose. With `root`, paths are also followed through their links."""
    for name, value in values.items():
        key = name.replace("-", "_")
        if key.startswith("no_") and PARSERS.get(key[3:]) is _switch:
            key, value = key[3:], not _parse(key[3:], value, f"{name} in {origin}")
        if key in PARSERS and (danger := _danger(key, _parse(key, value, f"{name} in {origin}"), root)):
            flag = "preset" if key == "auto_review_preset" else flag_name(key)
            remedy = f"pass --{flag}" if key != "auto_review" else "run `planproof config set auto-review true`"
            raise PlanproofError(
                f"{name} in {origin} {danger}, which a repository may not do. Remove it there, and {remedy} yourself."
            )


def _danger(key: str, value: Any, root: Path | None) -> str | None:
    if key in _USER_ONLY:
        return _USER_ONLY[key] if value else None
    for item in value if isinstance(value, list) else [value]:
        if key in _AGENTS and item.strip().lower().startswith("cmd"):
            return "names a command"
        if key in _AGENTS + _PLACES and "://" in item:
            return "names a URL"
        if key in _PLACES and _leaves(item, root):
            return "names a place outside the repository's own files"
    return None


def _leaves(place: str, root: Path | None) -> bool:
    path = PureWindowsPath(place)  # knows both separators, and drives
    if path.anchor or place.startswith("~") or {"..", ".git"} & {part.lower() for part in path.parts}:
        return True
    return root is not None and (not _is_inside(root / place, root) or _is_inside(root / place, root / ".git"))


def read_toml(path: Path, name: str | None = None) -> dict[str, Any]:
    """The file's table; empty where there is no file."""
    data = read_if_there(path)
    if not data:
        return {}
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise PlanproofError(f"{name or path} is not valid TOML: {error}. Mend it or remove it.") from error


def user_config_path() -> Path:
    try:
        return user_folder("XDG_CONFIG_HOME", ".config") / "config.toml"
    except RuntimeError:  # a container's user may have no home, and so has no settings
        return Path(os.devnull, "planproof", "config.toml")


def to_toml(value: object) -> str:
    """JSON's strings, numbers, booleans and lists are TOML too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def set_user_setting(key: str, value: object) -> None:
    key = known_key(key)
    _rewrite_user_file(key, f"{flag_name(key)} = {to_toml(_parse(key, value, flag_name(key)))}\n")


def unset_user_setting(key: str) -> None:
    """Also takes out a key that is no setting, so that a typo can be mended."""
    if key not in read_toml(user_config_path()):
        known_key(key)
    _rewrite_user_file(key.replace("-", "_"), "")


def _rewrite_user_file(key: str, replacement: str) -> None:
    """Change one statement, and keep the comments and the layout of the rest."""
    import tomllib

    path = user_config_path()
    read_toml(path)
    before = (read_if_there(path) or b"").decode("utf-8-sig")
    kept, statement = [], ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", before):
        statement += line if line.endswith("\n") else f"{line}\n"
        with suppress(tomllib.TOMLDecodeError):  # a value that goes on in the next line
            if {name.replace("-", "_") for name in tomllib.loads(statement)} & {key, f"no_{key}"}:
                statement, replacement = replacement, ""
            kept.append(statement)
            statement = ""
    if (after := "".join(kept) + replacement) != before:
        try:
            write_atomic(path, after.encode())
        except UnicodeEncodeError:
            raise PlanproofError(f"the value of {flag_name(key)} is not UTF-8. Check the shell's locale.") from None
