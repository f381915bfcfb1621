"""A round of review: ask the lenses at once, verify what they say, and enter it in lens order."""

from collections.abc import Sequence
from typing import Any, Literal

from planproof.document import find_quote
from planproof.review.brief import Brief
from planproof.review.calls import Errand, Heard, ask_all, failed
from planproof.review.code import digests, tracked_state
from planproof.review.consensus import section_states
from planproof.review.events import Reviewed
from planproof.review.evidence import PROOF_LENGTH, true_ones
from planproof.review.lenses import builtin_lenses
from planproof.review.model import FRESH, PLANNER, SERIOUS, VERIFIER, Action, Edit, Evidence, Finding, LensReview
from planproof.review.panel import Seat, seats
from planproof.review.prompts import render
from planproof.review.replies import NewFinding, Quote, Review, StepMark, Update
from planproof.review.run import Run
from planproof.review.steps import verify
from planproof.review.steps.asking import new_questions
from planproof.review.steps.marking import marked_steps

Kind = Literal["round", "retry", "fresh"]

_BLIND = (
    f"Nothing in it shows that the repository was read. In `inspected`, quote at least {PROOF_LENGTH} characters, "
    "exactly, from a tracked file, that the prompt did not hold."
)


async def review(run: Run) -> Reviewed:
    return await _Round(run, "round").hold()


async def retry(run: Run) -> Reviewed:
    return await _Round(run, "retry").hold()


async def fresh(run: Run) -> Reviewed:
    return await _Round(run, "fresh").hold()


class _Round:
    def __init__(self, run: Run, kind: Kind) -> None:
        self.run, self.state, self.kind = run, run.state, kind
        self.number = run.state.round + (kind == "round")
        self.confirms = kind == "round" and run.state.confirming and not run.state.news
        self.panel = seats(run.state)
        self.seats = self._seats()
        whole = self.confirms or any(seat.id not in self.state.looked for seat in self.seats)
        self.brief = Brief(run, dossier=True, cold=kind == "fresh", whole=whole)
        self.ledger = run.ledger(self.number)
        self.quoted: list[Evidence] = []

    async def hold(self) -> Reviewed:
        errands: list[Errand[Any]] = [self._errand(seat) for seat in self.seats]
        if self._wants_verifier():
            errands.append(verify.errand(self.run, self.number))
        before = tracked_state(self.run.repo)
        heard: list[Heard[Any]] = await ask_all(self.run, errands)
        after = tracked_state(self.run.repo)
        event = Reviewed(round=self.number, kind=self.kind, reviews={})
        if moved := sorted(name for name in before | after if before.get(name) != after.get(name)):
            event.notes.append(f"Changed during a reviewer's call in round {self.number}: {', '.join(moved[:10])}.")

        reviews = list(zip(self.seats, heard, strict=False))
        self._require_quorum([each for _, each in reviews])
        self._enter([(seat, each.reply, each.outputs) for seat, each in reviews if each.reply], event)
        for errand, each in zip(errands, heard, strict=True):
            result = event.reviews[errand.seat] = LensReview(
                lens=errand.lens or VERIFIER, agent=errand.agent, error=each.error
            )
            if isinstance(each.reply, Review):
                result.summary, result.strengths = each.reply.summary, each.reply.strengths
                event.conversations |= {errand.seat: each.conversation} if each.conversation else {}
            elif each.reply:
                event.facts, result.summary = verify.enter(each.reply, each.outputs, self.brief, self.ledger)
        event.changes = self.ledger.changes
        event.cited = digests(self.run.repo, (item.path for item in self.quoted if item.source == "code"))
        event.cited |= {path: "changed during the call" for path in moved if path in event.cited}
        if self.state.options.consensus and not self.state.on_code:
            event.sections = section_states(self.run.documents, [f for f in self.ledger.open() if f.gating])
        return event

    def _seats(self) -> list[Seat]:
        state = self.state
        if self.kind == "fresh":
            lens = next(lens for lens in builtin_lenses() if lens.name == "combined").model_copy(update={"name": FRESH})
            return [Seat(FRESH, lens, state.reviewers[-1])]
        if self.kind == "retry":
            return [seat for seat in self.panel if seat.id in state.lost]
        if not state.options.narrow or self.confirms or any(seat.part not in (None, 1) for seat in self.panel):
            return self.panel
        askers = {question.asked_by for question in state.questions.values() if question.round == state.round}
        asked = [
            seat
            for seat in self.panel
            if self._own(seat) or seat.lens.name in askers or seat.id in state.lost or seat.id not in state.looked
        ]
        return asked or self.panel[:1]

    def _wants_verifier(self) -> bool:
        state = self.state
        if not state.options.verifier or state.on_code or self.kind == "fresh":
            return False
        return VERIFIER in state.lost or (self.kind == "round" and (not state.round or state.unseen))

    def _own(self, seat: Seat) -> list[Finding]:
        """The open findings that this reviewer answers for. The first seat takes those that have no lens here."""
        names = {each.lens.name for each in self.panel}
        parts = {file.path: file.part for file in self.state.files}
        own = []
        for finding in self.state.open:
            if finding.fact and not any(
                entry.by == PLANNER and entry.action == "rejected" for entry in finding.history
            ):
                continue
            lenses = names.intersection(finding.lenses) or {self.panel[0].lens.name}
            homes = {parts.get(item.path or "") for item in finding.evidence} - {None} or {self.panel[0].part}
            if seat.lens.name in lenses and seat.part in homes:
                own.append(finding)
        return own

    def _edits_since(self, seat: Seat) -> list[Edit]:
        since = self.state.looked.get(seat.id, len(self.state.phases))
        return [edit for phase in self.state.phases[since:] for edit in phase.edits]

    def _errand(self, seat: Seat) -> Errand[Review]:
        state, brief, cold = self.state, self.brief, self.kind == "fresh"
        returning = seat.id in state.looked and not cold
        own = [] if cold else self._own(seat)
        task = "confirm_clean" if self.confirms else "hear_user" if state.confirming else "confirm_fixes"
        values = {
            "brief": brief,
            "lens": seat.lens,
            "me": seat.lens.name,
            "round": self.number,
            "cold": cold,
            "first": not returning,
            "strengths": state.options.strengths,
            "code": brief.code(seat.part, steps=seat == self.panel[0]),
            "edits": self._edits_since(seat) if returning and not self.confirms else [],
            "touched": sorted(state.touched) if returning else [],
            "remarks": [] if cold else state.remarks,
            "own": own,
            "known": []
            if cold
            else [
                finding for finding in state.findings.values() if finding not in own and finding.status != "unsupported"
            ],
            "task": task if returning else None,
            "narrow": self._is_narrow(seat),
        }
        prompt = render("review", **values)
        follow_up = None
        if returning and not self.confirms:  # a second look by the same conversation would confirm nothing
            follow_up = render("review_again", resend=state.options.same_reviewer or bool(brief.whole), **values)
        return Errand(
            role="review",
            seat=seat.id,
            lens=seat.lens.name,
            agent=seat.agent,
            round=self.number,
            reply=Review,
            prompt=prompt,
            follow_up=follow_up,
            needs_conversation=state.options.same_reviewer,
            faults=lambda reply, outputs: self._faults(reply, outputs, None if returning else prompt),
            readable=tuple(brief.readable),
        )

    def _faults(self, reply: Review, outputs: Sequence[str], first_prompt: str | None) -> list[str]:
        sources, faults = self.brief.sources, []
        for finding in reply.findings:
            if not sources.any_true(finding.evidence, outputs):
                why = " ".join(map(sources.why_not, finding.evidence[:3])) or "It has no evidence."
                faults.append(f"The finding {finding.title!r} has no true quote. {why} Quote exactly, or drop it.")
        if first_prompt and sources.is_blind(sources.verify_all(_quotes(reply)), first_prompt):
            faults.append(_BLIND)
        return faults

    def _require_quorum(self, heard: list[Heard[Any]]) -> None:
        for each in heard:
            if _BLIND in each.faults:
                each.spoil(
                    "The reviewer was blind: it quoted nothing from the repository that its prompt did not hold."
                )
        answered = sum(each.reply is not None for each in heard)
        if self.kind == "round" and answered * 2 < len(heard):
            how_many = f"Only {answered} of {len(heard)} lenses answered." if answered else "No lens answered."
            raise failed("review", heard, how_many if len(heard) > 1 else "")

    def _enter(self, replies: list[tuple[Seat, Review, list[str]]], event: Reviewed) -> None:
        sources = self.brief.sources
        updates: list[tuple[str, str, Action, str, list[Evidence]]] = []
        for seat, reply, outputs in replies:
            self.quoted += sources.verify_all(_quotes(reply), outputs)
            for new in reply.findings:
                finding = self._finding(seat, new, outputs)
                self.ledger.report(finding, seat=seat.id, late=self._too_late(seat, finding), cold=self.kind == "fresh")
            for update in reply.updates if self.kind != "fresh" else []:
                evidence = true_ones(sources.verify_all(update.evidence, outputs))
                updates.append((seat.lens.name, update.id, update.status, update.reason, evidence))
        self.ledger.update(updates)
        event.steps = marked_steps(self.state.steps, replies, sources, self.ledger)
        asked = [(seat.lens.name, ask) for seat, reply, _ in replies for ask in reply.questions]
        event.questions = new_questions(self.state, asked, self.number)

    def _finding(self, seat: Seat, new: NewFinding, outputs: Sequence[str]) -> Finding:
        evidence = true_ones(self.brief.sources.verify_all(new.evidence, outputs))
        sections = (
            document.section_at(item.line).title
            for item in evidence
            for document in self.brief.documents
            if item.plan == document.name and item.line
        )
        said = new.model_dump(exclude={"evidence"})
        return Finding(id="", lenses=[seat.lens.name], evidence=evidence, section=next(sections, None), **said)

    def _is_narrow(self, seat: Seat) -> bool:
        return self.state.options.narrow and seat.id in self.state.looked and not (self.state.news or self.confirms)

    def _too_late(self, seat: Seat, finding: Finding) -> str | None:
        """Why a new finding is only recorded: later rounds confirm, and do not hunt."""
        if self.confirms and finding.severity not in SERIOUS:
            return "It came in a round that only confirms, where only serious faults count."
        if not self._is_narrow(seat) or finding.severity == "blocking":
            return None
        if finding.severity == "important" and any(self._is_changed(seat, item) for item in finding.evidence):
            return None
        return "It came in a later round, and is neither blocking nor an important fault in what changed."

    def _is_changed(self, seat: Seat, item: Evidence) -> bool:
        if self.state.on_code or not item.plan:
            return item.path in self.state.touched
        return any(
            find_quote(edit.new, item.quote)
            or any(find_quote(item.quote, line) for line in edit.new.splitlines() if len(line) > 8)
            for edit in self._edits_since(seat)
        )


def _quotes(reply: Review) -> list[Quote]:
    parts: list[NewFinding | Update | StepMark] = [*reply.findings, *reply.updates, *reply.steps]
    return [*reply.inspected, *(quote for part in parts for quote in part.evidence)]
