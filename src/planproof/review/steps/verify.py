"""The verifier, which reads the code for the claims that the checker could not settle."""

from collections import Counter
from collections.abc import Sequence

from planproof.review.brief import Brief
from planproof.review.calls import Errand
from planproof.review.ledger import Ledger
from planproof.review.model import VERIFIER, Fact, Finding
from planproof.review.prompts import render
from planproof.review.replies import Quote, Verification
from planproof.review.run import Run

_MOST_LISTED = 30


def errand(run: Run, round: int) -> Errand[Verification]:
    unsettled = {fact.text: fact for fact in run.state.facts if fact.verdict == "unverifiable"}
    listed = sorted(unsettled.values(), key=lambda fact: fact.kind != "negative")[:_MOST_LISTED]
    known = [finding for finding in run.state.findings.values() if finding.status != "unsupported"]
    prompt = render("verify", brief=Brief(run, whole=True), unsettled=listed, known=known)
    return Errand("verify", VERIFIER, run.state.reviewers[-1], round, Verification, prompt)


def enter(reply: Verification, outputs: Sequence[str], brief: Brief, ledger: Ledger) -> tuple[list[Fact], str]:
    """Its verdicts as facts, and a summary of them. A verdict without true evidence from the code is no verdict."""
    facts = []
    for claim in reply.claims:
        proof = [
            item for item in brief.sources.verify_all(claim.evidence, outputs) if item.source in ("code", "command")
        ]
        place = brief.sources.verify(Quote(quote=claim.claim))
        verdict = claim.verdict if proof or claim.verdict == "planned" else "unverifiable"
        facts.append(
            Fact(
                plan=place.plan or brief.documents[0].name,
                line=place.line,
                text=claim.claim,
                kind=VERIFIER,
                verdict=verdict,
                severity="error" if verdict == "refuted" else None,
                evidence="; ".join(f"{item.path or 'output'}:{item.line or ''} {item.quote.strip()}" for item in proof),
                correction=claim.correction or None,
            )
        )
        if verdict == "refuted":
            ledger.report(
                Finding(
                    id="",
                    title=f"False claim: {' '.join(claim.claim.split())[:160]}",
                    severity="blocking",
                    lenses=[VERIFIER],
                    reason=claim.correction or "The code says otherwise.",
                    change="Correct the claim, and whatever rests on it.",
                    evidence=[place, *proof] if place.plan else proof,
                )
            )
    counts = Counter(fact.verdict for fact in facts)
    return facts, ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "No claim needed checking."
