"""Each gating finding goes to a lens that did not raise it, and falls only to verified evidence."""

from collections import defaultdict

from planproof.review.brief import Brief
from planproof.review.calls import Errand, ask_all
from planproof.review.events import Challenged
from planproof.review.model import Finding
from planproof.review.panel import seats
from planproof.review.prompts import render
from planproof.review.replies import Challenge
from planproof.review.rules import to_challenge
from planproof.review.run import Run


async def challenge(run: Run) -> Challenged:
    state, brief, ledger = run.state, Brief(run, whole=True), run.ledger()
    able = {seat.lens.name: seat for seat in reversed(seats(state)) if seat.id not in state.lost}
    given: dict[str, list[Finding]] = defaultdict(list)
    for finding in to_challenge(state):
        if others := [name for name in reversed(able) if name not in finding.lenses]:
            given[min(others, key=lambda name: len(given.get(name, ())))].append(finding)
    errands = []
    for name, findings in given.items():
        prompt = render("challenge", brief=brief, code=brief.code(), lens=able[name].lens, findings=findings, me=None)
        errands.append(
            Errand(
                "challenge", name, able[name].agent, state.round, Challenge, prompt, name, readable=(*brief.readable,)
            )
        )
    notes = []
    for (name, findings), heard in zip(given.items(), await ask_all(run, errands), strict=True):
        if heard.reply is None:
            notes.append(f"{', '.join(finding.id for finding in findings)} went unchallenged: {heard.error}")
            continue
        verdicts = {verdict.id: verdict for verdict in heard.reply.verdicts}
        for finding in findings:
            if verdict := verdicts.get(finding.id):
                proof = [item for item in brief.sources.verify_all(verdict.evidence, heard.outputs) if item.source]
                if not verdict.stands and proof:
                    ledger.enter(finding, name, "refuted", verdict.reason, proof, status="withdrawn")
                else:
                    doubt = "" if verdict.stands else "Contested without true evidence: "
                    ledger.enter(finding, name, "upheld", doubt + verdict.reason, proof)
    return Challenged(changes=ledger.changes, notes=notes)
