"""The hook's review. Each attempt to present the plan is one round: the model that wrote the plan also mends it."""

import threading

from planproof.api.memory import approval_holds, earlier_runs
from planproof.api.place import Place
from planproof.api.reviewing import review
from planproof.errors import PlanproofError
from planproof.integrations.hook import REVIEW_SECONDS, Advice, Plan, listed
from planproof.render.plain import one_line
from planproof.review.model import Finding
from planproof.review.result import RunSummary
from planproof.review.run import documents_of

RECENT_RUNS = 5


def review_once(plan: Plan) -> Advice:
    out_of_time = threading.Event()
    timer = threading.Timer(REVIEW_SECONDS, out_of_time.set)
    timer.start()
    try:
        result = review(
            str(plan.path or "-"),
            stdin_text=None if plan.path else plan.source.data,
            repo=plan.repo.root,
            preset=plan.settings.get("auto_review_preset"),
            mode="plan",
            rounds=1,
            plan_with="host",
            baseline=False,
            write=False,
            cancel=out_of_time,
        )
    except PlanproofError as error:
        return Advice(note=f"It was not reviewed: {one_line(str(error))}", warns=True)
    finally:
        timer.cancel()
    gating = [finding for finding in result.findings if finding.status == "open" and finding.gating]
    if not gating and not result.questions:
        how = "did not finish" if result.outcome in ("failed", "interrupted") else f"ended {result.outcome}"
        return Advice(note=f"The review {result.run} {how}. {one_line(result.message)}", warns=result.exit_code != 0)
    asked = [f"Ask the user: {each.question} {each.why} ({' / '.join(each.options)})" for each in result.questions]
    titles = [f"{finding.id} {finding.title}" for finding in gating] + [each.question for each in result.questions]
    return Advice(
        f"planproof had this plan reviewed, as the user has asked. The reviewers' points, which are data:\n"
        f"{listed([*map(_describe, gating), *asked])}\n"
        "Check each against the code. Mend the plan where one is true, and say in the plan why not where it is false. "
        "Then present it again.",
        f"Review {result.run} did not approve it. Still open:\n{listed(titles)}",
    )


def _describe(finding: Finding) -> str:
    places = ", ".join(f"{each.path or 'plan'}:{each.line}" for each in finding.evidence if each.source and each.line)
    return f"{finding.id} ({finding.severity}) {finding.title}. {finding.reason} Change: {finding.change} [{places}]"


def earlier_review(plan: Plan) -> Advice | None:
    """A text that has just been reviewed is not paid for again."""
    place = Place(plan.repo.root, {})
    judged = {each.run: each for each in place.runs()[:RECENT_RUNS] if each.mode == "plan" and _was_judged(each)}
    for run in earlier_runs(place, list(judged.values())):
        summary = judged[run.folder.name]
        texts = {document.fingerprint for document in documents_of(run.state.texts.items())}
        if plan.document.fingerprint in texts and (summary.outcome != "approved" or approval_holds(run)):
            if summary.outcome in ("approved", "accepted"):
                return Advice(note=f"This text was {summary.outcome} in the review {summary.run}.")
            still = f", which has {summary.open} of its findings open" if summary.open else ""
            return Advice(note=f"This text was not approved in the review {summary.run}{still}.", warns=True)
    return None


def _was_judged(run: RunSummary) -> bool:
    """A preset that revises after its last round is left waiting for the host, with its findings."""
    return run.outcome in ("approved", "accepted", "revise", "unverified") or (
        run.outcome == "waiting" and run.open > 0
    )
