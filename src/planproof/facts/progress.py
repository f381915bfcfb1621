"""Tells a plan that has been built from a plan that is wrong."""

from collections.abc import Sequence
from dataclasses import replace

from planproof.facts.context import Context
from planproof.facts.model import Claim


def files_already_made(context: Context, claims: Sequence[Claim]) -> str | None:
    """Why the plan looks implemented, if it does. One file that is in the way is a mistake; most of them is not."""
    promised = {
        mention.path
        for mention in context.mentions
        if mention.intent == "create" and mention.firm and mention.path and not mention.name.endswith("/")
    }
    made = {claim.path for claim in claims if claim.kind == "path" and claim.intent == "create" and claim.severity}
    present = promised & context.repo.files
    if made and len(present) >= 2 and 2 * len(present) >= len(promised):
        return f"{len(present)} of the {len(promised)} files that it creates already exist"
    return None


def excuse_built_work(claim: Claim) -> Claim:
    """Once a plan is built, its account of the code before it is out of date, which is no fault."""
    if claim.verdict != "refuted":
        return claim
    if claim.kind == "path" and claim.intent == "create":
        return replace(claim, verdict="confirmed", severity=None, evidence="already built")
    evidence = f"{claim.evidence}, but the plan looks implemented"
    return replace(claim, verdict="unverifiable", severity=None, evidence=evidence, sure=False)
