"""A batch of edits to the working copy of the plan, with every reason to refuse it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from rapidfuzz.distance import Levenshtein

from planproof.document import Document, apply_edits, decode
from planproof.errors import PlanproofError
from planproof.review.consensus import consensus
from planproof.review.events import Revised
from planproof.review.evidence import Sources
from planproof.review.replies import NewEdit
from planproof.review.run import Run, documents_of
from planproof.review.steps.batch import Batch, Numbered
from planproof.review.steps.check import errors_in, facts_of

GROWTH_PERCENT, LEAST_GROWTH = 50, 4096


def room_to_grow(run: Run, documents: Sequence[Document]) -> int:
    """The bytes that these texts may still gain. Markup does not count, so a web page gets no more than its words."""
    original = _size(documents_of((plan.name, plan.text) for plan in run.state.plans))
    percent = run.state.options.max_growth
    budget = max(original * GROWTH_PERCENT // 100, LEAST_GROWTH) if percent is None else int(original * percent / 100)
    return original + budget - _size(documents)


def edit_plan(run: Run, edits: Sequence[NewEdit], sources: Sources) -> Revised:
    state, batch = run.state, Batch(run.state)
    before = {document.name: document for document in run.documents}
    texts = {}
    for name, own in _by_file(edits, before, sources, batch).items():
        if (text := batch.apply(name, own, partial(apply_edits, before[name]))) not in (None, before[name].text):
            texts[name] = text
    for edit in batch.edits:
        edit.section = before[edit.path].section_at(edit.line).title
    _guard_agreed_sections(run, batch)
    _guard_encodings(run, texts, batch)

    after = documents_of((state.texts | texts).items())
    if (excess := -room_to_grow(run, after)) > 0:
        batch.faults.append(f"The plan would grow {excess} bytes past its budget. Say less, or replace more.")
    facts = facts_of(run, after) if texts else state.facts
    known = errors_in(state.facts)
    for key, fact in errors_in(facts).items():
        if key not in known:
            hint = f" Perhaps {fact.correction}." if fact.correction else ""
            batch.faults.append(f"The edits bring in a false claim, {fact.text!r}: {fact.evidence}.{hint}")
    if batch.faults:
        return Revised(faults=batch.faults)
    changed = sum(Levenshtein.distance(edit.old, edit.new) for edit in batch.edits)
    churn = changed / max(sum(len(document.view) for document in before.values()), 1)
    return Revised(edits=batch.edits if texts else [], texts=texts, facts=facts, churn=churn)


def _size(documents: Sequence[Document]) -> int:
    return sum(len(document.view.encode(errors="replace")) for document in documents)


def _by_file(
    edits: Sequence[NewEdit], plans: dict[str, Document], sources: Sources, batch: Batch
) -> dict[str, Numbered]:
    sorted_out: dict[str, Numbered] = defaultdict(list)
    for number, edit in enumerate(edits, 1):
        path = sources.name_of(edit.path)
        names = [name for name in plans if path in (None, name) or name.endswith(f"/{path}")]
        holders = [name for name in names if len(names) == 1 or plans[name].locate(edit.anchor)]
        if not names or edit.op == "create":
            batch.refuse(number, f"Only the plan can be edited, with replace or insert_after: {', '.join(plans)}.")
        elif len(holders) > 1:
            batch.refuse(number, f"The anchor stands in {' and '.join(holders)}. Give the `path` that you mean.")
        else:
            sorted_out[(holders or names)[0]].append((number, edit))
    return sorted_out


def _guard_agreed_sections(run: Run, batch: Batch) -> None:
    agreed = {(each.plan, each.title) for each in consensus(run.state, run.documents) if each.state == "agreed"}
    reasons = {finding.id for finding in run.state.open} | set(run.state.questions)
    for edit in batch.edits:
        if (edit.path, edit.section) in agreed and reasons.isdisjoint(edit.fixes):
            fault = f"The section {edit.section!r} is agreed and locked. Name in `fixes` the finding that needs this."
            batch.refuse(edit.number - batch.earlier, fault)


def _guard_encodings(run: Run, texts: dict[str, str], batch: Batch) -> None:
    for plan in run.state.plans:
        if plan.data and plan.name in texts:
            try:
                decode(plan.data, plan.name).encode(texts[plan.name])
            except PlanproofError as error:
                batch.faults.append(f"{plan.name}: {str(error).partition('. ')[0]}. Use plain characters.")
        if plan.name in texts and not texts[plan.name].strip():
            batch.faults.append(f"The edits would leave {plan.name} empty.")
