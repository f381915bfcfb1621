"""planproof as a user meets it: on a real pseudo-terminal, or called in this process with its streams captured."""

import io
import json
import sys
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass

import pexpect
import pyte
import pytest

from planproof.cli import run
from support.project import PLANPROOF

COLUMNS, ROWS, PATIENCE = 80, 400, 45


class Terminal:
    """The screen is tall, so nothing scrolls away. `see` reads on from where the last one stopped."""

    def __init__(self, project, *args, env=None, through=()):
        program, *words = map(str, [*through, *PLANPROOF, *args])
        self.raw, self._seen = "", 0
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.Stream(self._screen)
        self._process = pexpect.spawn(
            program,
            words,
            cwd=project.root,
            env={**project.env, "TERM": "xterm", **(env or {})},
            dimensions=(ROWS, COLUMNS),
            encoding="utf-8",
        )

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    def see(self, words):
        """Wait for the words, however they are wrapped."""
        deadline = time.monotonic() + PATIENCE
        while (found := " ".join(self.text.split()).find(words, self._seen)) < 0:
            assert self._read() and time.monotonic() < deadline, f"{words!r} never came:\n{self.text}"
        self._seen = found + len(words)
        return self

    def type(self, line=""):
        self._process.sendline(line)
        return self

    def press(self, keys):
        self._process.send(keys)
        return self

    def finish(self):
        """The exit code."""
        deadline = time.monotonic() + PATIENCE
        while self._read():
            assert time.monotonic() < deadline, f"it never ended:\n{self.text}"
        assert "Traceback" not in self.raw, self.text
        return self._process.wait()

    def close(self):
        self._process.close(force=True)

    def _read(self):
        try:
            with suppress(pexpect.TIMEOUT):
                output = self._process.read_nonblocking(1 << 16, 0.5)
                self.raw += output
                self._stream.feed(output)
        except pexpect.EOF:
            return False
        return True


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_here(project, *args, stdin="", env=None):
    """Like `project.run`, without the cost of a new interpreter."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.chdir(project.root)
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
        for name, value in {**project.env, **(env or {})}.items():
            patch.setenv(name, value)
        code = run([*map(str, args)])
    return Ran(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
