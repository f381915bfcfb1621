"""The one way that planproof runs a long program: fed on stdin, held to a deadline, and ended whole."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream, Process

MARKER = "PLANPROOF_ACTIVE"
"""Set for every child, so that a hook or a skill inside an agent does not start planproof again."""

HEAD_BYTES = 64 << 10
TAIL_BYTES = 4 << 20
FLOOD_BYTES = 256 << 20
GRACE_SECONDS = 2.0

# Its stdin closes when planproof dies, however it dies. $1 is the group to end then.
WATCHDOG = 'read -r _; kill -s TERM -- "-$1" && sleep 2 && kill -s KILL -- "-$1"'


@dataclass(frozen=True)
class Finished:
    code: int
    """As a shell gives it for a program that could not start (126, 127); negative for a signal."""
    stdout: bytes
    stderr: bytes
    timed_out: bool = False
    truncated: bool = False
    """The middle of stdout was dropped. A program that never stops printing is also ended."""


class _Capture:
    """The start and the end of a stream, in bounded memory."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.total = 0

    async def drain(self, stream: ByteReceiveStream | None, running: anyio.CancelScope) -> None:
        assert stream is not None
        async for chunk in stream:
            self.total += len(chunk)
            self.kept += chunk
            if len(self.kept) > HEAD_BYTES + TAIL_BYTES:
                del self.kept[HEAD_BYTES : -TAIL_BYTES // 2]
            if self.total > FLOOD_BYTES:
                running.cancel()


async def run_process(
    argv: Sequence[str], *, cwd: Path, stdin: bytes = b"", timeout: float, env: Mapping[str, str] | None = None
) -> Finished:
    """Run a program in a process group of its own. However this returns or is cancelled, the group has been ended.

    `env` replaces the inherited environment.
    """
    marked = {**(os.environ if env is None else env), MARKER: "1"}
    try:
        with anyio.CancelScope(shield=True):  # cancelled halfway, a start would leave a group that nobody knows of
            process = await anyio.open_process(argv, cwd=cwd, env=marked, start_new_session=True)
    except OSError as error:
        code = 127 if isinstance(error, FileNotFoundError) else 126
        return Finished(code, b"", os.fsencode(f"cannot run {argv[0]}: {error.strerror}"))

    out, err = _Capture(), _Capture()
    running = anyio.CancelScope()
    with _watchdog(process.pid):
        try:
            async with anyio.create_task_group() as pipes:
                pipes.start_soon(_feed, process, stdin)
                pipes.start_soon(out.drain, process.stdout, running)
                pipes.start_soon(err.drain, process.stderr, running)
                with anyio.move_on_after(timeout) as deadline, running:
                    await _exit_of(process)
                await _end_group(process)
                # What is left in the pipes comes at once, unless a child that left the group holds them open.
                pipes.cancel_scope.deadline = anyio.current_time() + GRACE_SECONDS
        finally:
            with anyio.CancelScope(shield=True):
                await _end_group(process)
                with anyio.move_on_after(GRACE_SECONDS):
                    await process.aclose()
    code = -signal.SIGTERM if process.returncode is None else process.returncode
    return Finished(code, bytes(out.kept), bytes(err.kept), deadline.cancelled_caught, out.total > len(out.kept))


async def _feed(process: Process, data: bytes) -> None:
    assert process.stdin is not None
    with suppress(OSError, anyio.BrokenResourceError, anyio.ClosedResourceError):  # it need not read
        await process.stdin.send(data)
        await process.stdin.aclose()


async def _exit_of(process: Process) -> None:
    """On some Pythons `wait` also waits for the pipes, which a child may hold long after the exit."""
    while process.returncode is None:
        with anyio.move_on_after(0.1):
            await process.wait()


async def _end_group(process: Process) -> None:
    """Ask first: agents end the commands that they started in other groups only when they get the chance."""
    if sys.platform == "win32":
        if process.returncode is None:
            await anyio.run_process(["taskkill", "/T", "/F", "/PID", str(process.pid)], check=False)
        return
    if _signal_group(process.pid, signal.SIGTERM):
        try:
            with anyio.move_on_after(GRACE_SECONDS):
                await _exit_of(process)
        finally:
            _signal_group(process.pid, signal.SIGKILL)
        with anyio.move_on_after(GRACE_SECONDS):
            await _exit_of(process)


def _signal_group(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


@contextmanager
def _watchdog(group: int) -> Iterator[None]:
    """End the group even if planproof is killed outright, so that no agent goes on spending for nobody."""
    try:
        shell = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, "planproof-watchdog", str(group)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )
    except OSError:  # no such shell, as on Windows
        shell = None
    try:
        yield
    finally:
        if shell:
            shell.kill()
            shell.communicate()
