"""The moments at which a run needs its user. Each turns a stopped run into keywords for `resume`, or None to stop."""

import sys
import time
from typing import Any

from planproof.agents import get_agent
from planproof.cli.asking import ask_text, choose
from planproof.cli.screen import emit, look, say
from planproof.errors import PlanproofError
from planproof.render.terminal import render_disputes
from planproof.review.model import PLANNER_ROLES, Question
from planproof.review.result import Dispute, Result

Reply = dict[str, Any] | None

MORE_ROUNDS = 2


def consult(result: Result) -> Reply:
    if result.outcome == "failed":
        return _after_failure(result)
    if result.stop == "conversation_lost":
        return _after_lost_conversation()
    if result.outcome == "needs_input" and result.questions:
        return _answer(result.questions)
    # A single round was asked for its findings: nobody has disputed them yet.
    if result.disputes and (
        result.stop == "deadlock" or (result.stop in ("stalled", "round_cap") and result.rounds > 1)
    ):
        return _settle(result)
    return None


def _answer(questions: list[Question]) -> Reply:
    answers = {}
    for number, question in enumerate(questions, 1):
        say()
        say(
            f"Question {number} of {len(questions)} ({question.id})" if questions[1:] else f"Question {question.id}",
            style="dim",
        )
        say(question.question, style="bold")
        if question.why:
            say(question.why)
        for index, option in enumerate(question.options, 1):
            say(f"{option} (recommended)" if index == 1 else option, label=f"  {index}) ")
        answers[question.id] = _one_answer(len(question.options))
    return {"answers": answers}


def _one_answer(options: int) -> str:
    while True:
        typed = ask_text("A number, or your own words [1]: " if options else "Your answer: ") or (
            "1" if options else ""
        )
        if not typed:
            say("Type an answer, or press Ctrl-D to answer later.")
        elif options and typed.isdecimal() and typed not in map(str, range(1, options + 1)):
            say(f"There is no option {typed}. Pick one from 1 to {options}, or answer in words.")
        else:
            return typed


def _settle(result: Result) -> Reply:
    say()
    emit(render_disputes(result, **look(sys.stderr)), sys.stderr)
    why = {
        "deadlock": "The planner and the reviewer cannot agree.",
        "stalled": "The revisions have stopped making progress.",
        "round_cap": f"The {result.rounds} rounds are used up.",
    }[str(result.stop)]
    choices = {
        "rule": "Decide each point yourself",
        "more": "Give them more rounds",
        "accept": "Take it as it is, open findings and all",
        "abandon": "Give it up",
        "later": "Stop here; `planproof resume` takes it up again",
    }
    while True:
        match choose(f"{why} What now?", choices, default="later"):
            case "rule":
                if rulings := {it.id: ruling for it in result.disputes if (ruling := _ruling(it))}:
                    return {"rulings": rulings}
            case "more":
                return {"more_rounds": _more_rounds()}
            case "later":
                return None
            case verdict:
                return {verdict: True}


def _ruling(dispute: Dispute) -> str | None:
    choices = {
        "reviewer": "The finding stands, and the planner must mend it",
        "planner": "The finding is dropped",
        "other": "Say in your own words what is to be done",
        "skip": "Leave it open",
    }
    side = choose(f"{dispute.id}: {dispute.title}. Who is right?", choices)
    if side == "other":
        return ask_text("Your ruling: ") or _ruling(dispute)
    return None if side == "skip" else side


def _more_rounds() -> int:
    while True:
        typed = ask_text(f"How many more rounds? [{MORE_ROUNDS}]: ") or str(MORE_ROUNDS)
        if typed in map(str, range(1, 101)):
            return int(typed)
        say("Type a number from 1 to 100.")


def _after_failure(result: Result) -> Reply:
    say()
    say(result.message, style="red")
    role, setting = ("planner", "plan_with") if result.failed_role in PLANNER_ROLES else ("reviewer", "review_with")
    if result.failed_role is None or (not result.usage.calls and result.planner in result.reviewers):
        role, setting = "whole run", "agent"  # one that could not even start would fail in its other role too
    choices = {
        "retry": "Try again; finished calls are not repeated",
        "switch": f"Use another agent for the {role}",
        "abort": "Stop here; `planproof resume` takes it up again",
    }
    if result.retry_at and result.retry_at > time.time():
        reset = time.strftime("%a %H:%M", time.localtime(result.retry_at))
        choices = {"wait": f"Go on by itself when the limit ends, {reset}", **choices}
    while True:
        match choose("What now?", choices, default="abort"):
            case "retry":
                return {}
            case "wait":
                return {"wait": True}
            case "switch":
                if spec := _another_agent():
                    return {setting: spec}
            case _:
                return None


def _another_agent() -> str:
    say("claude, codex, gemini, opencode, api:PROVIDER:MODEL or cmd:COMMAND", style="dim")
    while spec := ask_text("Agent: "):
        try:
            get_agent(spec)
        except PlanproofError as error:
            say(str(error))
        else:
            break
    return spec


def _after_lost_conversation() -> Reply:
    choices = {
        "new": "Brief a new reviewer with the findings and fixes so far. It costs a full re-read",
        "stop": "End here. The last changes stay unverified, which is no approval",
    }
    picked = choose("The reviewer's conversation was lost. What now?", choices, default="stop")
    return {"respawn": True} if picked == "new" else None
