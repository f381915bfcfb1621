"""The planner answers what is open and sends edits. The batch applies whole, or not at all."""

from collections.abc import Sequence

from planproof.review.brief import Brief
from planproof.review.calls import Errand, ask_one
from planproof.review.code import digests
from planproof.review.events import Revised
from planproof.review.evidence import true_ones
from planproof.review.ledger import TURNED_DOWN, ruling_on
from planproof.review.model import PLANNER, Finding, Question
from planproof.review.prompts import render
from planproof.review.replies import Revision
from planproof.review.run import Run, documents_of
from planproof.review.steps.asking import new_questions
from planproof.review.steps.check import findings_of
from planproof.review.steps.edit_code import edit_code
from planproof.review.steps.edit_plan import edit_plan, room_to_grow

_MOST_WARNINGS = 20


async def revise(run: Run) -> Revised:
    return await _Revising(run, run.state.open, may_edit=True).hold()


async def decide(run: Run) -> Revised:
    """Only what does not gate is left, or only that can still be answered."""
    state = run.state
    may_edit = state.counted < state.cap and not state.gating
    event = await _Revising(run, [finding for finding in state.open if not finding.gating], may_edit).hold()
    event.scope = "minor"
    return event


class _Revising:
    def __init__(self, run: Run, agenda: Sequence[Finding], may_edit: bool) -> None:
        self.run, self.state, self.may_edit = run, run.state, may_edit
        self.agenda = {finding.id: finding for finding in agenda}
        self.brief = Brief(run, whole=run.state.round < 2)
        self._worked_out: dict[str, Revised] = {}

    async def hold(self) -> Revised:
        reply, heard = await ask_one(self.run, self._errand())
        if heard.faults and any(finding.gating for finding in self.agenda.values()):
            return Revised(faults=heard.faults)
        if heard.faults:
            return self._without_edits(reply, heard.faults)
        event, ledger = self._work_out(reply), self.run.ledger()
        edited = {key for edit in event.edits for key in edit.fixes}
        decisions = {decision.id: decision for decision in reply.decisions}
        for key in self.agenda:
            if decision := decisions.get(key):
                evidence = true_ones(self.brief.sources.verify_all(decision.evidence, heard.outputs))
                ledger.decide(key, decision.decision, decision.reason, evidence, edited=key in edited)
        if event.facts is not None:
            ledger.sync_facts(findings_of(event.facts, documents_of((self.state.texts | event.texts).items())))
            event.cited = digests(self.run.repo, (fact.path for fact in event.facts))
        event.changes, event.conversation = ledger.changes, heard.conversation
        event.questions = self._questions(reply)
        event.unfinished = bool(event.questions) and any(
            finding.gating and key not in edited and (key not in decisions or decisions[key].decision != "rejected")
            for key, finding in self.agenda.items()
        )
        return event

    def _without_edits(self, reply: Revision, faults: Sequence[str]) -> Revised:
        """What does not gate must not hold the run up either: the decisions stand, and all of it stays on record."""
        ledger, decisions = self.run.ledger(), {decision.id: decision for decision in reply.decisions}
        for key in filter(decisions.get, self.agenda):
            ledger.decide(key, decisions[key].decision, decisions[key].reason, [], edited=False)
        ledger.record_minor()
        note = f"No edit was made for {', '.join(self.agenda)}: the planner's reply was refused twice. {faults[0]}"
        return Revised(changes=ledger.changes, notes=[note])

    def _errand(self) -> Errand[Revision]:
        state, brief = self.state, self.brief
        assert state.planner
        warnings = {fact.text: fact for fact in state.facts if fact.severity == "warning"}
        values = {
            "brief": brief,
            "round": state.round,
            "me": PLANNER,
            "code": brief.code(),
            "html": any(document.kind == "html" for document in brief.documents),
            "findings": list(self.agenda.values()),
            "warnings": list(warnings.values())[:_MOST_WARNINGS] if PLANNER not in state.looked else [],
            "may_edit": self.may_edit,
            "room": None if state.on_code else max(room_to_grow(self.run, brief.documents), 0),
            "locked": state.options.consensus and not state.on_code,
        }
        return Errand(
            role="revise",
            seat=PLANNER,
            agent=state.planner,
            round=state.round,
            reply=Revision,
            prompt=render("revise", **values),
            follow_up=render("revise_again", **values),
            faults=lambda reply, outputs: [*self._answer_faults(reply, outputs), *self._work_out(reply).faults],
            readable=tuple(brief.readable),
        )

    def _questions(self, reply: Revision) -> list[Question]:
        return new_questions(self.state, [(PLANNER, ask) for ask in reply.questions], self.state.round)

    def _answer_faults(self, reply: Revision, outputs: Sequence[str]) -> list[str]:
        decisions = {decision.id: decision for decision in reply.decisions}
        asks, faults = bool(self._questions(reply)), []
        for key, finding in self.agenda.items():
            decision = decisions.get(key)
            if decision is None:
                if (finding.gating or self.state.options.decide_all) and not asks:
                    faults.append(f"{key} has no decision.")
            elif decision.decision in TURNED_DOWN and ruling_on(finding):
                faults.append(f"The user has ruled on {key}, so it cannot be turned down: {ruling_on(finding)}")
            elif decision.decision == "rejected" and finding.gating:
                # What the user requires is ground enough, and the reviewer sees the reason.
                if not self.state.options.require and not self.brief.sources.any_true(decision.evidence, outputs):
                    why = " ".join(map(self.brief.sources.why_not, decision.evidence[:3]))
                    faults.append(f"{key} is rejected without a true quote that shows it to be wrong. {why}".strip())
            elif decision.decision == "accepted" and finding.gating and not reply.edits and not asks:
                faults.append(f"{key} is accepted, but no edit mends it.")
        if reply.edits and not self.may_edit:
            faults.append("No edit can be made now. Send decisions only.")
        closed = {key for key, finding in self.state.findings.items() if key not in self.agenda}
        faults += [
            f"Edit {number} is for {', '.join(edit.fixes)}, which is not among the findings to answer. Drop it."
            for number, edit in enumerate(reply.edits, 1)
            if edit.fixes and all(key in closed for key in edit.fixes)
        ]
        return faults

    def _work_out(self, reply: Revision) -> Revised:
        key = reply.model_dump_json(include={"edits"})
        if key not in self._worked_out:
            editor = edit_code if self.state.on_code else edit_plan
            self._worked_out[key] = editor(self.run, reply.edits, self.brief.sources) if reply.edits else Revised()
        return self._worked_out[key]
