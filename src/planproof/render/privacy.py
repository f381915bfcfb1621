"""Keep the folders of this machine out of what is sent to other people."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath

from planproof.review.result import Record

ABSOLUTE = re.compile(r"(?<![\w.~:/\\>)\]-])(?:/|[A-Za-z]:\\)[\w.@+~-]+(?:[/\\][\w.@+~-]+)+")
SCRIPT = re.compile(r"[^-][^=]*\.(?:py|sh|[cm]?js|ts|rb|pl|php|jar|ps1)")


def base_name(path: str) -> str:
    return PureWindowsPath(path).name or path  # knows both kinds of separator


def short_name(name: str) -> str:
    """A plan outside the repository goes by its file's name."""
    return base_name(name) if PureWindowsPath(name).root else name


def short_agent(spec: str) -> str:
    """A command as its program and script. The other arguments may hold folders, or a key."""
    if not spec.startswith("cmd:"):
        return spec
    program, *rest = [word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", spec[4:])] or [""]
    script = [word for word in rest if SCRIPT.fullmatch(word)][:1]
    return "cmd:" + " ".join(base_name(word) for word in (program, *script))


def without_repository(command: str) -> str:
    """A command as it would be run inside the repository, wherever the reader keeps that."""
    return re.sub(r""" --repo (?:'[^']*'|"[^"]*"|[^\s'"])+""", "", command)


def concealer(record: Record, escape: Callable[[str], str] = str) -> Callable[[str], str]:
    """A function that rewrites the run's own absolute paths in a finished text, which `escape` has encoded."""
    result = record.result
    names = {path: base_name(path) for said in _diagnostics(record) for path in ABSOLUTE.findall(said)}
    folders = [folder.rstrip("/\\") for folder in record.hidden_paths if len(folder.rstrip("/\\")) > 1]
    names = {path: name for path, name in names.items() if not any(f"{path}/".startswith(f"{f}/") for f in folders)}
    own = [*result.targets, *result.final_plans, result.folder, result.report, *(file.name for file in record.files)]
    own += [path for task in result.tasks for path in (task.prompt_file, task.reply_file)]
    names |= {path: short_name(path) for path in own if short_name(path) != path}
    names |= {spec: short_agent(spec) for spec in _agents(record) if spec.startswith("cmd:")}
    for folder in folders:
        is_home = folder == str(Path.home())
        names |= {folder: "~" if is_home else ".", f"{folder}/": "~/" if is_home else ""}
    if not names:
        return str
    encoded = {escape(path): escape(name) for path, name in names.items()}
    longest_first = sorted(encoded, key=len, reverse=True)
    choices = (re.escape(path) + ("" if path.endswith("/") else r"(?![\w-])") for path in longest_first)
    pattern = re.compile(rf"(?<![\w.<-])(?:{'|'.join(choices)})", re.ASCII)
    return lambda text: pattern.sub(lambda match: encoded[match.group()], text)


def _agents(record: Record) -> set[str]:
    result = record.result
    return {result.planner or "", *result.reviewers, *(call.agent for call in record.calls)}


def _diagnostics(record: Record) -> Iterable[str]:
    """What programs said of themselves. Unlike in a plan, where `/api/orders` is a route, a path here is a path."""
    result = record.result
    yield from (result.message, *result.notes, *result.not_checked, *result.next, *_agents(record))
    yield from (call.error or "" for call in record.calls)
    yield from (draft.error or "" for draft in record.drafts)
    yield from (review.error or "" for phase in record.phases for review in phase.reviews)
    for finding in result.findings:
        yield from (evidence.quote for evidence in finding.evidence if evidence.source == "command")
