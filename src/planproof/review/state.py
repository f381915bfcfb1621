"""Where a run stands: a pure function of its journal."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from planproof.review import events as on
from planproof.review.model import (
    FRESH,
    PLANNER,
    Call,
    ChangedFile,
    Draft,
    Edit,
    Fact,
    Finding,
    Question,
    StepStatus,
)
from planproof.review.result import Phase
from planproof.runs.writes import FileWrite

# Who asks the questions that no model asks.
GOAL, BASELINE, CLARIFY = "goal", "baseline", "clarify"


class State:
    def __init__(self, start: on.Started) -> None:
        self.start = start
        self.updated = start.at
        self.options, self.panel, self.goal = start.options, start.panel, start.goal
        self.planner, self.reviewers = start.planner, start.reviewers
        self.independent = True
        self.notes: list[str] = []

        # The work under review.
        self.plans = list(start.plans)
        self.texts = {plan.name: plan.text for plan in start.plans}
        self.facts: list[Fact] = []
        self.verified: list[Fact] = []
        self.files: list[ChangedFile] = []
        self.tree: dict[str, str | None] = {}
        self.steps: list[StepStatus] = []
        self.unplanned: list[str] = []
        self.cited: dict[str, str | None] = {}
        self.baseline: str | None = None
        self.clarified = False
        self.drafts: list[Draft] = []

        # The books.
        self.findings: dict[str, Finding] = {}
        self.questions: dict[str, Question] = {}
        self.phases: list[Phase] = []
        self.calls: list[Call] = []
        self.remarks: list[str] = []  # what the user said was mended, since the last review

        # Calls.
        self.step = 0  # finished steps; it makes each call's key unique
        self.attempts: dict[str, list[on.Replied]] = {}  # of the step under way
        self.tries: Counter[str] = Counter()
        self.conversations: dict[str, on.Conversation] = {}
        self.looked: dict[str, int] = {}  # by seat: how many phases there were after its last answer
        self.lost: dict[str, str] = {}  # by seat: why

        # What the stop rules read.
        self.round = 0
        self.counted = 0  # rounds that count toward the cap
        self.cap = start.options.rounds
        self.clean_before = 0  # clean rounds on this text, before the last one
        self._if_refuted: tuple[int, int] | None = None  # those two, should the last round's findings all fall
        self.checked = False
        self.tested = False  # the last check ran the user's tests, as any after a review does
        self.challenged = False
        self.answered = False  # the planner has answered the last review
        self.unseen = False  # no reviewer has seen the text as it is now
        self.news = False  # the user has said something that no reviewer has heard
        self.fresh_done = False
        self.retry_lost = False
        self.refused = False
        self.drifted = False
        self.touched: set[str] = set()  # source files that changed since the last review
        self.small_revisions: list[set[str]] = []  # for each of the latest tiny revisions, what was open
        self.verdict: str | None = None
        self.stopped: on.Stopped | None = None

        # The user's files.
        self.pending: list[FileWrite] = []
        self.writes: list[FileWrite] = []
        self.partial = False
        self.undone = False
        self.write_refused: str | None = None
        self._enter(start)

    @classmethod
    def replay(cls, start: on.Started, events: Iterable[on.Event]) -> "State":
        state = cls(start)
        for event in events:
            state.apply(event)
        return state

    @property
    def on_code(self) -> bool:
        return self.start.mode != "plan"

    @property
    def open(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.status == "open"]

    @property
    def gating(self) -> list[Finding]:
        return [finding for finding in self.open if finding.gating]

    @property
    def unanswered(self) -> list[Question]:
        return [question for question in self.questions.values() if question.answer is None]

    @property
    def edits(self) -> list[Edit]:
        return [edit for phase in self.phases for edit in phase.edits]

    @property
    def confirming(self) -> bool:
        """Whether a round now would only look again at a text that was found clean."""
        return self.round > 0 and not self.gating and not self.unseen

    def apply(self, event: on.Event) -> None:
        self.updated = event.at
        was_clean = self.confirming
        if not isinstance(event, on.Resumed):  # it answers the stop, so it reads the books first
            self._enter(event)
        match event:
            case on.Replied():
                self.calls.append(event.call)
                self.attempts.setdefault(event.key, []).append(event)
                self.tries[event.key] += 1
            case on.Stopped():
                self.stopped = event
            case on.Resumed():
                self._resumed(event)
            case on.Writing():
                self.pending, self.partial = event.writes, event.partial
            case on.Wrote():
                self._wrote(event)
            case on.Undone():
                self._undone(event)
            case _:
                self.step += 1
                self.attempts.clear()
                self.stopped = None
                self._stepped(event, was_clean)

    def _enter(self, event: on.Event) -> None:
        for change in event.changes:
            earlier = self.findings.get(change.finding.id, change.finding)
            history = [*earlier.history, *([change.entry] if change.entry else [])]
            self.findings[change.finding.id] = change.finding.model_copy(update={"history": history})
        self.questions |= {question.id: question for question in event.questions}
        self.notes += [note for note in event.notes if note not in self.notes]
        self.cited |= event.cited

    def _stepped(self, event: on.Event, was_clean: bool) -> None:
        match event:
            case on.Baselined():
                self.baseline = event.markdown
            case on.Clarified():
                self.clarified = True
            case on.Drafted():
                self.drafts += event.drafts
                if event.plan and event.panel:
                    self.plans, self.texts, self.panel = [event.plan], {event.plan.name: event.plan.text}, event.panel
            case on.Checked():
                self._checked(event)
            case on.Reviewed():
                self._reviewed(event, was_clean)
            case on.Challenged():
                self.challenged = True
                if self._if_refuted and not self.gating:
                    self.counted, self.clean_before = self._if_refuted
                self._phase("challenge", event)
            case on.Revised():
                self._revised(event)
            case on.Drifted():
                self.drifted = self.unseen = True

    def _checked(self, event: on.Checked) -> None:
        before, after = ({file.path: file.digest for file in files} for files in (self.files, event.files))
        self.touched |= {path for path in before | after if before.get(path) != after.get(path)}
        self.unseen |= self.round > 0 and before != after
        self.facts, self.files, self.tree = event.facts, event.files, event.tree
        self.steps, self.unplanned = event.steps, event.unplanned
        self.checked, self.tested = True, self.round > 0
        self._phase("check", event)

    def _reviewed(self, event: on.Reviewed, was_clean: bool) -> None:
        self.round = event.round
        self.challenged = self.retry_lost = False
        if event.kind == "round":
            self._if_refuted = (self.counted, self.clean_before + 1) if was_clean else None
            only_confirmed = was_clean and not self.gating
            self.counted += not only_confirmed
            self.clean_before = self.clean_before + 1 if only_confirmed else 0
            self.answered = self.unseen = self.news = False
            self.remarks, self.touched, self.lost = [], set(), {}
        elif any(change.finding.status == "open" for change in event.changes):
            self.answered = False
        self.fresh_done |= event.kind == "fresh"
        self.verified = event.facts or self.verified
        kind = "fresh" if event.kind == "fresh" else "review"
        self._phase(kind, event, reviews=list(event.reviews.values()), sections=event.sections)
        for seat, review in event.reviews.items():
            if review.error:
                self.lost[seat] = review.error
            else:
                self.lost.pop(seat, None)
                self.conversations.pop(seat, None)
                self.looked[seat] = len(self.phases)
        self.conversations |= event.conversations
        self.steps = event.steps or self.steps

    def _revised(self, event: on.Revised) -> None:
        self.refused = bool(event.faults)
        self.answered |= event.scope == "all" and not event.unfinished
        self.texts |= event.texts
        self.facts = self.facts if event.facts is None else event.facts
        self.pending = event.writes or self.pending
        if event.texts:
            self.unseen, self.undone, self.verified = True, False, []
        if event.scope == "all":
            small = event.churn * 100 < self.options.stall_below
            self.small_revisions = [*self.small_revisions, {finding.id for finding in self.gating}] if small else []
        self._phase("revise", event, edits=event.edits, texts=event.texts, churn=event.churn, faults=event.faults)
        self.conversations.pop(PLANNER, None)
        self.conversations |= {PLANNER: event.conversation} if event.conversation else {}
        self.looked[PLANNER] = len(self.phases)

    def _resumed(self, event: on.Resumed) -> None:
        stopped, self.stopped = self.stopped, None
        self._enter(event)
        if event.options.get("test_cmd", self.options.test_cmd) != self.options.test_cmd:
            self.tested = False
            under_way = self.attempts or (stopped and stopped.outcome == "waiting")
            self.checked &= bool(under_way)  # a check now would cost the replies of a step that is under way
        if event.options.get("fix") and not self.options.fix and self.gating:
            self.cap = max(self.cap, self.counted + 1)  # fixes bring the round that it takes to confirm them
        self.options = self.options.model_copy(update=event.options)
        self.planner, self.reviewers = event.planner or self.planner, event.reviewers or self.reviewers
        self.verdict = event.verdict or self.verdict
        self.independent &= not event.self_reviewed
        for key, answer in event.answers.items():
            question = self.questions[key] = self.questions[key].model_copy(update={"answer": answer})
            self.goal = answer if question.asked_by == GOAL else self.goal
            self.news |= self.round > 0
        if event.note:
            self.remarks.append(event.note)
            self.news = True
        if event.plans:
            self.plans, self.texts = event.plans, {plan.name: plan.text for plan in event.plans}
            self.remarks += [f"I have edited the plan: read {', '.join(self.texts)} again."] if self.round else []
        if event.code_changed or event.plans:
            self.checked, self.unseen = False, self.round > 0
            self.answered, self.refused = True, False  # the user has taken the planner's turn
        self.drifted = False
        ruled = any(change.entry and change.entry.action == "ruled" for change in event.changes)
        if event.more_rounds or ruled:
            # A ruling brings the round that it takes to carry it out.
            self.cap = max(self.cap + event.more_rounds, self.counted + 1)
            self.answered &= not (ruled or self.refused)
            self.small_revisions = []
        if event.more_rounds or event.changes or event.planner:
            self.answered &= not self.refused
            self.refused = False
        if event.retry and stopped:
            self._forget_failures(stopped)
        if event.changes:
            self._phase("user", event)

    def _forget_failures(self, stopped: on.Stopped) -> None:
        if stopped.outcome == "failed":
            self.attempts = {
                key: [attempt for attempt in attempts if attempt.failure in (None, "session_lost")]
                for key, attempts in self.attempts.items()
                if key not in stopped.spoilt
            }
        elif stopped.outcome in ("unverified", "revise"):
            self.fresh_done &= self.lost.pop(FRESH, None) is None
            self.retry_lost = bool(self.lost)

    def _wrote(self, event: on.Wrote) -> None:
        done, self.pending, self.write_refused = self.pending, [], event.refused
        if not event.refused:
            self.writes += done
            self.undone = False
        if self.on_code:
            self.checked, self.unseen, self.drifted = False, True, bool(event.refused)
            if event.refused:
                last = next(phase for phase in reversed(self.phases) if phase.kind == "revise")
                last.edits, last.faults = [], [event.refused]

    def _undone(self, event: on.Undone) -> None:
        self.writes = [write for write in [*self.writes, *self.pending] if write.name in event.kept]
        self.pending, self.partial, self.undone = [], False, True
        if self.on_code:
            self.checked, self.unseen, self.drifted = False, True, True
            self.answered = True  # the user may mend it by hand, so a reviewer looks before the planner edits again
            self.stopped = on.Stopped(at=event.at, outcome="unverified", stop="changed")

    def _phase(self, kind: Any, event: on.Event, **more: Any) -> None:
        self.phases.append(
            Phase(
                kind=kind,
                round=self.round + (kind == "check"),
                entries=[(change.finding.id, change.entry) for change in event.changes if change.entry],
                questions=[question.id for question in event.questions],
                refuted=sum(fact.verdict == "refuted" for fact in [*self.facts, *self.verified]),
                open=Counter(finding.severity for finding in self.open),
                gating=len(self.gating),
                **more,
            )
        )
