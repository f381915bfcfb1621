"""What code can settle without a model: the plan's claims, its promises, and the user's tests."""

import re
import shlex
from collections.abc import Sequence

from planproof.agents.process import run_process
from planproof.document import Document
from planproof.facts import Claim, apply_corrections, check_plans
from planproof.facts.delivery import Delivery, Promise, Step, hold_against
from planproof.repo import open_repo
from planproof.repo.changes import list_changes
from planproof.review.code import Snapshot, digests, half_staged
from planproof.review.events import Checked, Revised
from planproof.review.model import CHECKER, Edit, Evidence, Fact, Finding, Severity, StepStatus
from planproof.review.run import Run, documents_of

FAILING_TESTS = "tests"  # the fact behind that finding
_TEST_OUTPUT = 3000  # characters of a failure that a finding keeps


async def check(run: Run) -> Checked:
    return await _check_code(run) if run.state.on_code else check_plan(run)


def check_plan(run: Run) -> Checked:
    facts = facts_of(run, run.documents)
    ledger = run.ledger(run.state.round + 1)
    ledger.sync_facts(findings_of(facts, run.documents))
    return Checked(facts=facts, changes=ledger.changes, cited=digests(run.repo, (fact.path for fact in facts)))


async def correct(run: Run) -> Revised:
    """With no model, the checker's sure corrections are the revision."""
    texts: dict[str, str] = {}
    edits: list[Edit] = []
    ids = {finding.fact: finding.id for finding in run.state.open}
    for document, claims in _claims(run, run.documents):
        sure = [claim for claim in claims if claim.sure and apply_corrections(document, [claim]) != document.text]
        if sure:
            texts[document.name] = apply_corrections(document, sure)
        for claim in sure:
            key, new = ids.get(fact_key(_fact(document, claim))), claim.correction or ""
            place = {"path": document.name, "line": claim.line, "section": document.section_at(claim.line).title}
            edit = {"op": "replace", "anchor": claim.text, "old": claim.text, "text": new, "new": new, **place}
            edits.append(
                Edit.model_validate({**edit, "number": len(edits) + 1, "round": 1, "fixes": [key] if key else []})
            )
    documents = documents_of((run.state.texts | texts).items())
    facts = facts_of(run, documents) if texts else run.state.facts
    ledger = run.ledger(1)
    ledger.sync_facts(findings_of(facts, documents))
    return Revised(edits=edits, texts=texts, facts=facts, changes=ledger.changes)


def facts_of(run: Run, documents: Sequence[Document]) -> list[Fact]:
    return [_fact(document, claim) for document, claims in _claims(run, documents) for claim in claims]


def fact_key(fact: Fact) -> str:
    return f"{fact.plan}|{fact.kind}|{fact.text}"


def errors_in(facts: Sequence[Fact]) -> dict[str, Fact]:
    """One for each claim, however often the plan repeats it."""
    errors: dict[str, Fact] = {}
    for fact in facts:
        if fact.verdict == "refuted" and fact.severity == "error":
            errors.setdefault(fact_key(fact), fact)
    return errors


def findings_of(facts: Sequence[Fact], documents: Sequence[Document]) -> list[Finding]:
    by_name = {document.name: document for document in documents}
    findings = []
    for key, fact in errors_in(facts).items():
        change = f"Write {_as_code(fact.correction)}." if fact.correction else "Correct the claim, or take it out."
        quote = Evidence(line=fact.line, quote=fact.text, source="plan", plan=fact.plan)
        title = f"False claim: {_as_code(' '.join(fact.text.split())[:100])}"
        findings.append(_finding(key, title, "blocking", fact.evidence, change, quote))
        findings[-1].section = by_name[fact.plan].section_at(fact.line or 1).title
    return findings


def _as_code(text: str) -> str:
    return text if "`" in text else f"`{text}`"


def _claims(run: Run, documents: Sequence[Document]) -> list[tuple[Document, tuple[Claim, ...]]]:
    checked = check_plans(documents, run.repo, ignore=run.state.options.ignore, together=True)
    return [(document, plan.claims) for document, plan in zip(documents, checked, strict=True)]


def _fact(document: Document, claim: Claim) -> Fact:
    place = {"plan": document.name, "start": claim.start, "end": claim.end, "path": claim.path, "intent": claim.intent}
    return Fact.model_validate({**claim.to_json(), **place})


def _finding(key: str, title: str, severity: Severity, reason: str, change: str, quote: Evidence) -> Finding:
    return Finding(
        id="",
        fact=key,
        title=title,
        severity=severity,
        lenses=[CHECKER],
        reason=reason,
        change=change,
        evidence=[quote],
    )


async def _check_code(run: Run) -> Checked:
    state = run.state
    # First, since tests may leave files behind. They wait for the first review, which may bring fixes.
    found = await _failing_tests(run) if state.round or not state.reviewers else []
    run.look_again()
    snapshot = Snapshot.of(run)
    delivery = None
    if state.plans:
        since = state.start.promised_at or state.start.base
        changes = snapshot.everything if since == state.start.base else list_changes(run.repo, since)
        before = open_repo(run.repo.root, at=since) if since else None
        delivery = hold_against(run.documents, before, run.repo, changes)
        found += _broken_promises(delivery)
    ledger = run.ledger(state.round + 1)
    ledger.sync_facts(found)
    staged = [] if state.start.whole_files else half_staged(run.repo)
    under_review = {file.path for file in snapshot.files}
    return Checked(
        changes=ledger.changes,
        notes=[f"Staged otherwise than they stand, and reviewed as they stand: {', '.join(staged)}."] if staged else [],
        files=snapshot.files,
        tree=snapshot.tree,
        steps=[_step(number, step) for number, step in enumerate(delivery.steps, 1)] if delivery else [],
        unplanned=[path for path in delivery.unplanned if path in under_review] if delivery else [],
    )


async def _failing_tests(run: Run) -> list[Finding]:
    options = run.state.options
    if not options.test_cmd:
        return []
    done = await run_process(shlex.split(options.test_cmd), cwd=run.repo.root, timeout=options.timeout)
    if done.code == 0 and not done.timed_out:
        return []
    output = re.sub(r"\x1b\[[\d;]*m", "", (done.stdout + done.stderr).decode(errors="replace")).strip()[-_TEST_OUTPUT:]
    ending = f"did not end within {options.timeout:g} s" if done.timed_out else f"exited with {done.code}"
    quote = Evidence(quote=output or "(no output)", source="command")
    return [
        _finding(
            FAILING_TESTS, "The tests fail", "blocking", f"`{options.test_cmd}` {ending}.", "Make them pass.", quote
        )
    ]


def _broken_promises(delivery: Delivery) -> list[Finding]:
    broken: dict[str, Promise] = {}
    for step in delivery.steps:
        for promise in step.promises:
            if promise.sure and not promise.delivered:
                broken.setdefault(f"promise|{promise.action}|{promise.name}", promise)
    return [
        _finding(
            key,
            f"The plan promises to {promise.action} `{promise.name}`, and the code does not",
            "important",
            promise.evidence,
            "Do that step, or dismiss this if it is no longer needed.",
            Evidence(line=promise.line, quote=promise.text, source="plan", plan=promise.plan),
        )
        for key, promise in broken.items()
    ]


def _step(number: int, step: Step) -> StepStatus:
    """The checker sees that files changed, not that they do what the step says: it never marks a step done."""
    delivered = [promise.name for promise in step.promises if promise.delivered]
    lacking = [promise.name for promise in step.promises if promise.sure and not promise.delivered]
    return StepStatus(
        number=number,
        title=step.title,
        plan=step.plan,
        line=step.line,
        status="unverified" if not lacking else "partial" if delivered else "missing",
        by=CHECKER,
        delivered=delivered,
        lacking=lacking,
    )
