"""The hook's review. Each attempt to present the plan is one round: the model that wrote the plan also mends it."""

import threading
from contextlib import suppress

from planproof.api.managing import list_runs, load_record
from planproof.api.reviewing import review
from planproof.document import parse
from planproof.errors import PlanproofError
from planproof.integrations.hook import REVIEW_SECONDS, Advice, Plan, listed
from planproof.render.plain import one_line
from planproof.review.model import Finding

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
    with suppress(PlanproofError):
        for summary in list_runs(repo=plan.repo.root)[:RECENT_RUNS]:
            judged = summary.outcome in ("approved", "accepted", "revise", "unverified") or (
                summary.outcome == "waiting" and summary.open
            )
            if summary.mode != "plan" or not judged:
                continue
            files = load_record(summary.run, repo=plan.repo.root).files
            if any(parse(file.final, plan.document.name).fingerprint == plan.document.fingerprint for file in files):
                still = f", with {summary.open} of its findings open" if summary.open else ""
                note = f"This text was reviewed in {summary.run}: {summary.outcome}{still}."
                return Advice(note=note, warns=summary.outcome not in ("approved", "accepted"))
    return None
