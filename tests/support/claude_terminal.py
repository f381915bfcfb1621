"""Claude Code's terminal interface on a pseudo-terminal. Only there does it have plan mode's approval."""

import re
import time

import pexpect
import pyte

from support.programs import KEY

ROWS, COLUMNS = 70, 200


class ClaudeTerminal:
    def __init__(self, programs, root, *args, env=None):
        programs.write(
            ".claude.json",
            {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
                "projects": {str(root): {"hasTrustDialogAccepted": True}},
            },
        )
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(
            str(programs.bin / "claude"),
            [str(arg) for arg in args],
            cwd=root,
            env={**programs.env, "TERM": "xterm-256color", **(env or {})},
            dimensions=(ROWS, COLUMNS),
        )

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).strip()

    def press(self, key, until):
        """A dialog ignores keys in its first moments, so the key is repeated for as long as the screen stands still."""
        return self.wait_for(until, when_idle=key)

    def wait_for(self, pattern, limit=90, when_idle=""):
        """The screen, once it shows the pattern."""
        deadline = time.monotonic() + limit
        while not re.search(pattern, self.text):
            assert time.monotonic() < deadline, f"never saw {pattern!r} on this screen:\n{self.text}"
            try:
                self.stream.feed(self.child.read_nonblocking(65536, timeout=1))
            except pexpect.TIMEOUT:
                self.child.send(when_idle)
            except pexpect.EOF:
                raise AssertionError(f"Claude Code ended before {pattern!r}:\n{self.text}") from None
        return self.text

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)
