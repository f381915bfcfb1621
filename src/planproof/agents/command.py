"""`cmd:COMMAND`: any program that reads a request on stdin and prints the reply."""

import json
import shlex
import shutil
from pathlib import Path

from planproof.agents.base import BaseAgent, Login, one_line, unfence
from planproof.agents.failures import timed_out
from planproof.agents.process import run_process
from planproof.agents.protocol import AgentFailed, Answer, Permissions, Request
from planproof.errors import PlanproofError


class Command(BaseAgent):
    def __init__(self, command: str) -> None:
        self.spec = self.vendor = f"cmd:{command}"
        try:
            self.argv = shlex.split(command)
        except ValueError as error:
            raise PlanproofError(f"cannot split the agent {self.spec!r}: {error}. Quote it as for a shell.") from error
        if not self.argv:
            raise PlanproofError("the agent 'cmd:' names no program. Write cmd:COMMAND, such as 'cmd:./review.sh'.")

    def login(self) -> Login:
        return Login(True, "your own command")

    def require(self, permissions: Permissions) -> None:
        self.refuse(permissions)
        program = Path(self.argv[0])
        # A relative path is relative to the repository, so only the call can tell.
        if (program.is_absolute() or program.name == self.argv[0]) and not shutil.which(self.argv[0]):
            raise AgentFailed("missing", f"cannot run {program}: no such program. Check the command after 'cmd:'.")

    async def ask(self, request: Request) -> Answer:
        fields = {name: getattr(request, name) for name in ("role", "lens", "round", "prompt", "schema")}
        done = await run_process(self.argv, cwd=request.cwd, stdin=json.dumps(fields).encode(), timeout=request.timeout)
        name = Path(self.argv[0]).name
        if done.timed_out:
            raise timed_out(name, request.timeout)
        if done.truncated:
            raise AgentFailed("crashed", f"{name} flooded its output. It must print one JSON reply and nothing else.")
        if done.code:
            said = one_line(done.stderr or done.stdout) or "it printed nothing"
            raise AgentFailed(
                "missing" if done.code in (126, 127) else "crashed",
                f"{name} exited with code {done.code}: {said}. Check the command after 'cmd:'.",
            )
        return Answer(unfence(done.stdout.decode("utf-8-sig", errors="replace")))
