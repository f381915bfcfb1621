"""Put the skills and the hook where a coding agent looks for them, or take them out, leaving the rest as it was."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from planproof.errors import PlanproofError
from planproof.files import read_if_there, replace_if_unchanged
from planproof.integrations.skills import PREFIX, hook_entry, skill_files

HOME_VARIABLES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}
STAMP = re.compile(rb"\n<!-- planproof install ([0-9a-f]{12}) -->\n\Z")


@dataclass(frozen=True)
class Step:
    """What becomes of one file. `kept` is a file of the user's that stands where one of ours would."""

    action: Literal["create", "update", "remove", "unchanged", "kept"]
    path: Path
    old: bytes | None
    new: bytes | None


def agent_folder(agent: str, project: Path | None) -> Path:
    """Where `claude`, `codex` or `agents` keeps its settings, for a project or else for the user."""
    if project is not None:
        return project / f".{agent}"
    moved = os.environ.get(HOME_VARIABLES[agent]) if agent in HOME_VARIABLES else None
    return Path(moved).expanduser() if moved else Path.home() / f".{agent}"


def plan_steps(agent: str, project: Path | None, *, remove: bool = False) -> list[Step]:
    """Everything is worked out before anything is written, so that a fault leaves no half of an installation."""
    folder = agent_folder(agent, project)
    texts = {} if remove else skill_files("claude" if agent == "claude" else "agents")
    wanted = {folder / name: _stamped(text.encode()) for name, text in texts.items()}
    earlier = [*folder.glob(f"skills/{PREFIX}*/SKILL.md"), *folder.glob(f"agents/{PREFIX}*.md")]
    steps = [_file_step(path, wanted.get(path)) for path in sorted({*wanted, *earlier})]
    if agent == "claude":
        steps.append(_settings_step(folder / "settings.json", remove=remove))
    for step in steps:
        if project is not None and not step.path.resolve().is_relative_to(project.resolve()):
            raise PlanproofError(f"{step.path} is a link that leaves the project. Remove the link, or omit --project.")
    return [step for step in steps if not (remove and step.action == "unchanged")]


def take(step: Step, folder: Path) -> None:
    if step.action in ("create", "update") and step.new is not None:
        replace_if_unchanged(step.path, step.old, step.new)
    elif step.action == "remove":
        step.path.unlink(missing_ok=True)
        with suppress(OSError):  # it ends at the first folder that holds something else
            for parent in step.path.parents:
                if parent.is_relative_to(folder):
                    parent.rmdir()


def _step(path: Path, old: bytes | None, new: bytes | None) -> Step:
    if old == new:
        return Step("unchanged", path, old, new)
    return Step("create" if old is None else "remove" if new is None else "update", path, old, new)


def _file_step(path: Path, new: bytes | None) -> Step:
    old = read_if_there(path)
    return _step(path, old, new) if old is None or _is_ours(old) else Step("kept", path, old, old)


def _stamped(data: bytes) -> bytes:
    """A digest in the last line tells a file as it was installed, by any version, from one that the user edited."""
    return data + f"\n<!-- planproof install {hashlib.sha256(data).hexdigest()[:12]} -->\n".encode()


def _is_ours(data: bytes) -> bool:
    data = data.replace(b"\r\n", b"\n")  # git may have changed the line ends of a project's copy
    return _stamped(STAMP.sub(b"", data)) == data


def _settings_step(path: Path, *, remove: bool) -> Step:
    old = read_if_there(path)
    try:
        text = (old or b"").decode("utf-8-sig")
        settings = json.loads(text) if text.strip() else {}
        before = list(settings.get("hooks", {}).get("PreToolUse", []))
        others = list(_without_our_hook(before))
    except (ValueError, AttributeError, TypeError) as error:
        raise PlanproofError(f"{path} does not hold valid settings ({error}). Mend it, then retry.") from error
    entries = others if remove else [*others, hook_entry()]
    if len(entries) == len(before) and all(entry in before for entry in entries):
        return _step(path, old, old)
    hooks = settings.setdefault("hooks", {})
    hooks["PreToolUse"] = entries
    if not entries:
        del hooks["PreToolUse"]
    if not hooks:
        del settings["hooks"]
    return _step(path, old, _laid_out_like(text, settings) if settings or path.is_symlink() else None)


def _without_our_hook(entries: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        handlers = entry.get("hooks", [])
        theirs = [handler for handler in handlers if "then planproof hook ||" not in handler.get("command", "")]
        if theirs == handlers:
            yield entry
        elif theirs:
            yield {**entry, "hooks": theirs}


def _laid_out_like(text: str, settings: dict[str, Any]) -> bytes:
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    ending = text[len(text.rstrip()) :] if text.strip() else "\n"
    body = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    return (body.replace("\n", "\r\n" if "\r\n" in text else "\n") + ending).encode(errors="backslashreplace")
