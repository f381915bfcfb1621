"""Asking agents: budgets, the journal's memory of replies, the one time a reply goes back, and lost conversations."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic

import anyio

from planproof.agents import get_agent
from planproof.agents.protocol import AgentFailed, Answer, AwaitingHost, Permissions, Request
from planproof.errors import PlanproofError
from planproof.review import rules
from planproof.review.events import Conversation, Replied, Stopped
from planproof.review.model import Call, Role, Task, Usage
from planproof.review.progress import CallChanged
from planproof.review.prompts import render
from planproof.review.replies import R, read_reply, schema_of
from planproof.review.run import Run


class Pause(Exception):
    """The step cannot end now. What it has paid for is in the journal, and `resume` takes it from there."""

    def __init__(self, stopped: Stopped) -> None:
        self.stopped = stopped


@dataclass(frozen=True)
class Errand(Generic[R]):
    role: Role
    seat: str
    """Names the call among those of its step, and the conversation that it belongs to."""
    agent: str
    round: int
    reply: type[R]
    prompt: str
    lens: str | None = None
    follow_up: str | None = None
    """A shorter prompt, for a conversation that is still there."""
    needs_conversation: bool = False
    """Losing the conversation stops the run."""
    faults: Callable[[R, Sequence[str]], list[str]] | None = None
    """What is wrong with a well-formed reply, given the output of the commands that the call ran."""
    readable: tuple[Path, ...] = ()


@dataclass
class Heard(Generic[R]):
    """How a call ended: with a reply, perhaps still with faults, or with an error."""

    key: str
    reply: R | None = None
    faults: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    conversation: Conversation | None = None
    error: str | None = None
    failure: str | None = None
    reset_at: float | None = None

    def spoil(self, why: str) -> None:
        self.reply, self.error, self.failure = None, why, "invalid"


async def ask_all(run: Run, errands: Sequence[Errand[Any]]) -> list[Heard[Any]]:
    """Make the calls side by side. Results come in the errands' order, whatever order the replies came in."""
    desk = _Desk(run)
    results: list[Heard[Any] | Exception] = [Exception()] * len(errands)

    async def ask(index: int) -> None:
        try:
            results[index] = await _Call(desk, errands[index]).make()
        except (AwaitingHost, Pause) as pause:
            results[index] = pause
        except (PlanproofError, OSError) as error:  # the journal cannot be written: spend no more
            results[:] = [error]
            group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        for index in range(len(errands)):
            group.start_soon(ask, index)
    return _settled(run, errands, results)


def _settled(run: Run, errands: Sequence[Errand[Any]], results: list[Heard[Any] | Exception]) -> list[Heard[Any]]:
    heard = [result for result in results if isinstance(result, Heard)]
    for result in results:
        if isinstance(result, PlanproofError | OSError):
            raise result
    if limited := [each for each in heard if each.failure == "limit"]:
        raise failed(errands[0].role, limited)
    tasks = [
        Task(
            role=errand.role,
            lens=errand.lens,
            prompt_file=run.shown(str(result.prompt_file.relative_to(run.folder.path))),
            reply_file=run.shown(str(result.reply_file.relative_to(run.folder.path))),
        )
        for errand, result in zip(errands, results, strict=True)
        if isinstance(result, AwaitingHost)
    ]
    if tasks:
        raise Pause(Stopped(outcome="waiting", stop="host", tasks=tasks))
    for result in results:
        if isinstance(result, Pause):
            raise result
    return heard


async def ask_one(run: Run, errand: Errand[R]) -> tuple[R, Heard[R]]:
    """Make a call that the run cannot do without."""
    (heard,) = await ask_all(run, [errand])
    if heard.reply is None:
        raise failed(errand.role, [heard])
    return heard.reply, heard


def failed(role: Role, heard: Sequence[Heard[Any]], preface: str = "") -> Pause:
    bad = [each for each in heard if each.error]
    return Pause(
        Stopped(
            outcome="failed",
            stop="limit" if any(each.failure == "limit" for each in bad) else "error",
            detail=" ".join(filter(None, [preface, *dict.fromkeys(each.error for each in bad)])),
            failed_role=role,
            retry_at=max((each.reset_at for each in bad if each.reset_at), default=None),
            spoilt=[each.key for each in bad if each.failure == "invalid"],
        )
    )


class _Desk:
    """What the calls of one step share."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.slots = anyio.Semaphore(run.state.options.jobs)
        self.under_way = 0

    def check_budget(self) -> None:
        state = self.run.state
        cost = sum(call.usage.cost_usd or 0 for call in state.calls)
        most_calls, most_cost = state.options.max_calls, state.options.max_cost
        if most_calls is not None and len(state.calls) + self.under_way >= most_calls:
            spent = f"The budget of {most_calls} call{'s' * (most_calls != 1)} is used up."
        elif most_cost is not None and cost >= most_cost:
            spent = f"${cost:.2f} is spent, of a budget of ${most_cost:.2f}."
        else:
            return
        raise Pause(rules.finish(state, "budget").model_copy(update={"detail": spent}))


class _Call(Generic[R]):
    def __init__(self, desk: _Desk, errand: Errand[R]) -> None:
        self.desk, self.run, self.errand = desk, desk.run, errand
        self.agent = get_agent(errand.agent)
        name = errand.role if errand.seat in (errand.role, "planner") else f"{errand.role}-{errand.seat}"
        self.key = re.sub(r"[^\w-]", "-", f"{self.run.state.step:02}-{name}")
        self.remembered = iter(list(self.run.state.attempts.get(self.key, [])))
        self.seconds = 0.0

    async def make(self) -> Heard[R]:
        heard = await self._continue() or await self._converse(self.errand.prompt, None)
        if self.seconds:
            self._tell("failed" if heard.error else "done")
        return heard

    async def _continue(self) -> Heard[R] | None:
        """Go on with the seat's conversation. None: there is none any more, and a new one may take its place."""
        errand, state = self.errand, self.run.state
        conversation = state.conversations.get(errand.seat)
        if not (errand.follow_up and conversation and conversation.agent == errand.agent and self.agent.resumes):
            return None
        heard = await self._converse(errand.follow_up, conversation.session)
        if heard.failure not in ("session_lost", "invalid"):
            return heard
        if errand.needs_conversation and not state.options.respawn:
            self._tell("failed")
            raise Pause(Stopped(outcome="unverified", stop="conversation_lost", detail=heard.error or ""))
        return None if errand.needs_conversation or heard.failure == "session_lost" else heard

    async def _converse(self, prompt: str, session: str | None) -> Heard[R]:
        attempt = await self._attempt(prompt, session, 1)
        first = self._judge(attempt, [])
        if attempt.failure or not first.faults:
            return first
        mend = {"faults": first.faults, "reply": attempt.text}
        again = None
        if first.conversation:
            again = await self._attempt(render("again", prompt=None, **mend), first.conversation.session, 2)
        if again is None or again.failure == "session_lost":
            again = await self._attempt(render("again", prompt=self.errand.prompt, **mend), None, 2)
        second = self._judge(again, first.outputs)
        # Findings with one bad quote among them are worth more than a second reply that is none at all.
        keeps_first = second.failure == "invalid" or (self.errand.role == "review" and second.failure != "limit")
        return first if second.reply is None and first.reply is not None and keeps_first else second

    def _judge(self, attempt: Replied, earlier_outputs: list[str]) -> Heard[R]:
        if attempt.failure:
            return Heard(self.key, error=attempt.call.error, failure=attempt.failure, reset_at=attempt.reset_at)
        reply, faults = read_reply(self.errand.reply, attempt.text)
        heard = Heard(self.key, reply, faults, [*earlier_outputs, *attempt.outputs])
        if attempt.session and self.agent.resumes and attempt.call.agent == self.errand.agent:
            heard.conversation = Conversation(agent=self.errand.agent, session=attempt.session)
        if reply is None:
            heard.spoil(f"The {self.errand.role} reply was invalid twice. {' '.join(faults[:3])}")
        elif self.errand.faults:
            heard.faults = self.errand.faults(reply, heard.outputs)
        return heard

    async def _attempt(self, prompt: str, session: str | None, number: int) -> Replied:
        if remembered := next(self.remembered, None):
            return remembered
        async with self.desk.slots:
            self.desk.check_budget()
            self.desk.under_way += 1  # and stays so while the host has the task
            self._tell("running" if number == 1 else "retrying")
            try:
                replied = await self._send(prompt, session, number)
            except AwaitingHost:
                self._tell("waiting")
                raise
            self.desk.under_way -= 1
            self.run.record(replied)
        return replied

    async def _send(self, prompt: str, session: str | None, number: int) -> Replied:
        errand, state = self.errand, self.run.state
        tries = state.tries[self.key]
        request = Request(
            role=errand.role,
            lens=errand.lens,
            round=errand.round,
            prompt=prompt,
            schema=schema_of(errand.reply),
            cwd=self.run.repo.root,
            folder=self.run.folder.path / "calls" / (f"{self.key}.{tries + 1}" if tries else self.key),
            timeout=state.options.timeout,
            session=session,
            keep_session=True,
            effort=state.options.effort,
            permissions=state.options.permissions if errand.role in REVIEWING else Permissions(),
            readable=errand.readable,
        )
        started, failure = time.time(), None
        try:
            answer = await self.agent.ask(request)
        except AgentFailed as error:
            answer, failure = Answer("", error.usage), error
        started, ended = answer.period or (started, time.time())
        seconds = max(ended - started, 0)
        self.seconds += seconds
        call = Call(
            role=errand.role,
            lens=errand.lens,
            round=errand.round,
            agent=errand.agent,
            model=answer.model,
            attempt=number,
            started=started,
            seconds=round(seconds, 3),
            sent=len(prompt.encode(errors="replace")),
            received=len(answer.text.encode(errors="replace")),
            usage=Usage(calls=1, seconds=round(seconds, 3), **asdict(answer.usage)),
            error=str(failure) if failure else None,
        )
        return Replied(
            key=self.key,
            call=call,
            text=answer.text,
            session=answer.session,
            outputs=list(answer.outputs),
            failure=failure.kind if failure else None,
            reset_at=failure.reset_at if failure else None,
        )

    def _tell(self, state: str) -> None:
        errand = self.errand
        self.run.tell(CallChanged(self.key, errand.seat, errand.agent, errand.round, state, self.seconds))


REVIEWING: tuple[Role, ...] = ("review", "challenge", "verify")
"""The roles that `--review-with` fills."""
