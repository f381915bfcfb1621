"""The `planproof` command as a process: its streams, its errors and its exit. `group.py` has the commands."""

from __future__ import annotations  # here, the submodule `list` hides the built-in once it is loaded

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from planproof import precompiled
from planproof.cli.shortcut import shortcut
from planproof.errors import PlanproofError

USAGE_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 130, 141
_OBJECTS_PER_COLLECTION = 200_000  # nearly all that a check makes lives to its end, so looking for garbage finds none


def main() -> NoReturn:
    """Run the command as the whole process."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    ending: list[int] = []
    atexit.register(_leave, ending)  # first, so that it runs after every other handler
    code = run(sys.argv[1:])
    if sys.argv[1:2] != ["install"]:  # it promises to show all that it writes
        precompiled.save()
    ending.append(code)
    sys.exit(code)


def _leave(ending: list[int]) -> None:
    """Spare Python from taking apart, object by object, what is about to go anyway. Not after a crash."""
    if ending:
        with suppress(OSError, ValueError):
            sys.stderr.flush()
        os._exit(ending[0])


def run(args: Sequence[str]) -> int:
    """The command's exit code."""
    _prepare_streams()
    try:
        try:
            code = _dispatch(args)
        finally:
            sys.stdout.flush()  # a full disk or a closed pipe must show here, not while Python shuts down
    except PlanproofError as error:
        code = _fail(str(error))
    except KeyboardInterrupt:
        code = _fail("interrupted.", INTERRUPTED)
    except BrokenPipeError:
        _drop_stdout()
        code = BROKEN_PIPE
    except OSError as error:
        _drop_stdout()
        place = f"{error.filename}: " if error.filename else ""
        code = _fail(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")
    return code


def _dispatch(args: Sequence[str]) -> int:
    if command := shortcut(args):
        return command()
    from planproof.cli.group import dispatch

    return dispatch(args)


def _prepare_streams() -> None:
    """A stream that is closed, or whose encoding lacks a character, must not cost the user a result."""
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper) and name != "stdin":
            stream.reconfigure(errors="backslashreplace")


def _fail(message: str, code: int = USAGE_ERROR) -> int:
    line = " ".join(part.strip() for part in message.splitlines())
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    with suppress(OSError):
        print(f"planproof: {shown}", file=sys.stderr, flush=True)
    return code


def _drop_stdout() -> None:
    """Python would try to flush it once more at exit, and complain."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
