"""Which sections both sides agree on, and the projection of the plan that leaves those out."""

from collections.abc import Sequence

from planproof.document import Document
from planproof.review.model import Edit, Finding, SectionState
from planproof.review.state import State


def section_states(
    documents: Sequence[Document], gating: Sequence[Finding], unconfirmed: Sequence[Edit] = ()
) -> list[SectionState]:
    """A section is disputed while a gating finding concerns it, or an edit to it has not been reviewed."""
    states = []
    for document in documents:
        quoted = {
            (document.section_at(span.line).line, finding.id)
            for finding in gating
            for item in finding.evidence
            if item.plan == document.name
            for span in sorted(document.locate(item.quote), key=lambda span: abs(span.line - (item.line or 0)))[:1]
        }
        edits = [edit for edit in unconfirmed if edit.path == document.name]
        written = {document.section_at(span.line).line for edit in edits for span in document.locate(edit.new)[:1]}
        for section in document.sections:
            ids = [f.id for f in gating if f.section == section.title or (section.line, f.id) in quoted]
            edited = section.line in written or any(
                edit.section == section.title or f"# {section.title}\n" in edit.new for edit in edits
            )
            state = SectionState(
                plan=document.name, title=section.title, line=section.line, state="agreed", findings=ids
            )
            state.state = "disputed" if ids or edited else "agreed"
            states.append(state)
    return states


def consensus(state: State, documents: Sequence[Document]) -> list[SectionState]:
    """As it stands now. Empty before the first review, and where the preset keeps none."""
    if not (state.options.consensus and state.round) or state.on_code:
        return []
    last_review = max(n for n, phase in enumerate(state.phases) if phase.kind == "review")
    return section_states(
        documents, state.gating, [edit for phase in state.phases[last_review:] for edit in phase.edits]
    )


def projection(document: Document, states: Sequence[SectionState]) -> str:
    agreed = {each.line for each in states if each.plan == document.name and each.state == "agreed"}
    return "\n".join(
        f"{'#' * section.level} {section.title or 'Opening'} [agreed, {section.view.count(chr(10))} lines left out]"
        if section.line in agreed
        else section.view
        for section in document.sections
    )
