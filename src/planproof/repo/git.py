"""The one way to run git: bytes in and out, and nothing that writes, fetches or starts another program."""

import io
import os
import subprocess
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from planproof.errors import PlanproofError

T = TypeVar("T")
TIME_LIMIT = 300

# A git hook exports GIT_DIR and its kin, which would point us at another repository. These only say where settings are.
_KEPT = ("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES")
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "color.ui=false", "log.showSignature=false")
_DIFFING = frozenset({"diff", "diff-files", "diff-index", "diff-tree", "log", "show"})


class GitError(PlanproofError):
    """Git failed, or took too long."""


class GitMissing(GitError):
    """Git is not installed."""


def start(root: Path, *args: str, errors: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    """Start `git ARGS` in `root` with pipes for its input and output. The caller ends it."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name.startswith(_KEPT)}
    # No protocol is allowed, so a partial clone reports a blob as missing where it would have fetched it.
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    at = next((n for n, arg in enumerate(args) if not arg.startswith("-") and "=" not in arg), 0)
    guards = ["--no-ext-diff", "--no-textconv"] if args[at] in _DIFFING else []
    argv = ["git", "-C", str(root), *settings, *args[: at + 1], *guards, *args[at + 1 :]]
    try:
        return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=env)
    except OSError as error:
        raise GitMissing(f"cannot run git: {error.strerror}. Install git and put it on PATH.") from error


class Dialogue:
    """One git process for many questions. It starts at the first, and lives as long as this object."""

    def __init__(self, root: Path, *args: str) -> None:
        self._root, self._args = root, args
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def ask(self, question: str, read_answer: Callable[[IO[bytes]], T]) -> T | None:
        """The answer, or None where the question made git give up. The next one then gets a new process."""
        with self._lock:
            if self._process is None:
                self._process = start(self._root, *self._args)
                weakref.finalize(self, end, self._process)
            questions, answers = self._process.stdin, self._process.stdout
            assert questions and isinstance(answers, io.BufferedReader)
            with suppress(BrokenPipeError):
                questions.write(os.fsencode(question))
                questions.flush()
                if answers.peek(1):
                    return read_answer(answers)
            end(self._process)
            self._process = None
            return None


def end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(BrokenPipeError), process:
        pass


def run(root: Path, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    """The output of `git ARGS`. An exit code that is not among `ok` raises GitError with git's own reason."""
    with running(root, *args, ok=ok) as output:
        return output(stdin)


@contextmanager
def running(root: Path, *args: str, ok: tuple[int, ...] = (0,)) -> Iterator[Callable[[bytes], bytes]]:
    """Like `run`, but git works while the block does. Call what this yields, with git's input, for the output."""

    def output(stdin: bytes) -> bytes:
        try:
            written, errors = process.communicate(stdin, timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise GitError(f"git {args[0]} took over {TIME_LIMIT} s in {root}. Check the repository.") from None
        if process.returncode not in ok:
            reason = errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ").rstrip(".")
            raise GitError(f"git {args[0]} failed in {root}: {reason or 'no reason given'}. Run git there to see more.")
        return written

    with start(root, *args, errors=subprocess.PIPE) as process:
        try:
            yield output
        finally:
            process.kill()


def attempt(root: Path, *args: str, stdin: bytes = b"") -> bytes | None:
    """Like `run`, for questions whose answer may be no: None where git fails."""
    try:
        return run(root, *args, stdin=stdin)
    except GitError:
        return None


def split(output: bytes) -> list[str]:
    """The fields of `-z` output, decoded as file names are."""
    return os.fsdecode(output).split("\0")[:-1]


def commit_of(root: Path, rev: str) -> str | None:
    """The full commit that `rev` names, or None."""
    question = commit_question(rev)
    output = attempt(root, "rev-parse", *question) if question else None
    return output.decode().strip() if output else None


def commit_question(rev: str) -> list[str]:
    """What makes `rev-parse` print the commit that `rev` names, or exit 1. Empty where `rev` can name none."""
    return [] if rev.startswith("-") or "\0" in rev else ["--verify", "--quiet", f"{rev}^{{commit}}"]


def require_commit(root: Path, rev: str) -> str:
    """The full commit that `rev` names, or an error that says why there is none."""
    if commit := commit_of(root, rev):
        return commit
    if attempt(root, "rev-parse", "--is-shallow-repository") == b"true\n":
        raise PlanproofError(f"no commit {rev!r} in this shallow clone. Run `git fetch --unshallow`, then retry.")
    if not attempt(root, "rev-list", "-n1", "--all"):
        raise PlanproofError(f"no commit {rev!r}: {root} has no commits yet. Commit first, or name no revision.")
    raise PlanproofError(f"no commit {rev!r} in {root}. Name a branch, a tag or a commit, or fetch it first.")
