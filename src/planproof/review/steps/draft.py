"""From a request to a first plan: clarify, draft side by side, judge."""

import os
from itertools import count, cycle, islice
from pathlib import Path, PurePath

from planproof.review.brief import Brief
from planproof.review.calls import Errand, ask_all, ask_one, failed
from planproof.review.events import Clarified, Drafted, PlanFile
from planproof.review.model import Draft, Fact
from planproof.review.panel import choose_panel
from planproof.review.prompts import render
from planproof.review.replies import Clarification, Markdown
from planproof.review.run import Run, documents_of
from planproof.review.state import CLARIFY, State
from planproof.review.steps.asking import new_questions
from planproof.review.steps.check import facts_of

LEANINGS = {
    "minimal": "the least that works end to end. Reuse what exists, and cut all that the request can do without.",
    "risk-first": "what could go wrong, first. Find the failure modes, then order the steps to meet the worst early.",
    "alternatives": "rival designs weighed. Compare two or three against the code, choose one, and say why briefly.",
}
_MOST_QUESTIONS = 3


def settled_request(state: State) -> str:
    """The request, opening with the reading that the user chose."""
    chosen = [each.answer for each in state.questions.values() if each.asked_by == CLARIFY and each.answer]
    return "\n".join([*chosen, *([""] if chosen else []), state.start.request or ""])


async def clarify(run: Run) -> Clarified:
    prompt = render("clarify", brief=Brief(run), request=run.state.start.request)
    reply, _ = await ask_one(run, Errand("clarify", "clarify", _planner(run), 1, Clarification, prompt))
    return Clarified(
        questions=new_questions(run.state, [(CLARIFY, ask) for ask in reply.questions[:_MOST_QUESTIONS]], 0)
    )


async def draft(run: Run) -> Drafted:
    planners, brief, request = run.state.options.planners, Brief(run), settled_request(run.state)
    errands = []
    for number, name in enumerate(islice(cycle(LEANINGS), planners)):
        prompt = render("draft", brief=brief, request=request, leaning=LEANINGS[name] if planners > 1 else None)
        seat = name if number < len(LEANINGS) else f"{name}-{number // len(LEANINGS) + 1}"
        errands.append(Errand("draft", seat, _planner(run), 1, Markdown, prompt, lens=name))
    heard = await ask_all(run, errands)
    event = Drafted(drafts=[])
    for errand, each in zip(errands, heard, strict=True):
        event.drafts.append(_draft(run, errand.seat, each.reply, each.error))
        event.notes += [f"The {errand.seat} planner was lost: {each.error}"] if each.error else []
    written = [each for each in event.drafts if not each.error]
    if not written:
        raise failed("draft", heard)
    return _settle(run, event, written[0].markdown) if len(written) == 1 else event


async def judge(run: Run) -> Drafted:
    drafts = [each for each in run.state.drafts if not each.error]
    checked = [(each, _refuted(run, each.markdown)) for each in drafts]
    prompt = render("judge", brief=Brief(run), request=settled_request(run.state), drafts=checked)
    (heard,) = await ask_all(run, [Errand("judge", "judge", _planner(run), 1, Markdown, prompt)])
    event = Drafted(drafts=[_draft(run, "judge", heard.reply, heard.error)])
    if heard.reply:
        return _settle(run, event, heard.reply.markdown)
    best = min(drafts, key=lambda each: each.refuted)
    event.notes.append(
        f"The judge was lost, so the {best.leaning} draft, with the fewest refuted claims, goes on: {heard.error}"
    )
    return _settle(run, event, best.markdown)


def _planner(run: Run) -> str:
    assert run.state.planner
    return run.state.planner


def _draft(run: Run, leaning: str, reply: Markdown | None, error: str | None) -> Draft:
    text = reply.markdown if reply else ""
    return Draft(leaning=leaning, agent=_planner(run), markdown=text, refuted=len(_refuted(run, text)), error=error)


def _refuted(run: Run, text: str) -> list[Fact]:
    facts = facts_of(run, documents_of([(_free_name(run), text)])) if text else []
    return [fact for fact in facts if fact.verdict == "refuted"]


def _settle(run: Run, event: Drafted, text: str) -> Drafted:
    event.plan = PlanFile(name=_free_name(run), text=text)
    documents = documents_of([(event.plan.name, text)])
    event.panel = choose_panel(run.state.options, documents, run.repo, len(run.state.reviewers))
    return event


def _free_name(run: Run) -> str:
    """Where the plan goes, should a file have appeared there since the run began."""
    return free_name(run.repo.root, run.state.start.out or "plan.md")


def free_name(root: Path, wanted: str) -> str:
    """A draft never goes over a file."""
    out = PurePath(wanted)
    names = (out if number == 1 else out.with_stem(f"{out.stem}-{number}") for number in count(1))
    return next(name.as_posix() for name in names if not os.path.lexists(root / name))
