"""What every agent of a step is told: the project's rules, the goal, the work, and what the user has decided."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from planproof.facts import check_plans
from planproof.facts.dossier import build_dossier
from planproof.files import read_if_there
from planproof.repo.base import parents
from planproof.review.code import Snapshot
from planproof.review.consensus import consensus, projection
from planproof.review.evidence import Sources
from planproof.review.ledger import ruling_on
from planproof.review.model import ChangedFile, StepStatus
from planproof.review.run import Run
from planproof.review.state import BASELINE, GOAL

_RULE_FILES = ("AGENTS.md", "CLAUDE.md")
_RULE_BYTES = 16_000  # of all such files together; an agent can read on for itself


@dataclass
class CodeBrief:
    diff: str | None
    parts: int
    files: list[str]
    steps: list[str] = field(default_factory=list)
    unplanned: list[str] = field(default_factory=list)


class Brief:
    """Each part is worked out when a template first asks for it."""

    def __init__(self, run: Run, *, dossier: bool = False, cold: bool = False, whole: bool = False) -> None:
        """`cold` leaves out all that tells of earlier rounds; `whole` gives agreed sections too."""
        self.run, self.state = run, run.state
        self.mode, self.goal, self.baseline = run.state.start.mode, run.state.goal, run.state.baseline
        self.documents = run.documents
        self.stale = any(run.state.texts[plan.name] != plan.text for plan in run.state.plans)
        self.readable: list[Path] = []
        self._with_dossier, self._cold = dossier, cold
        self.sections = [] if cold or whole else consensus(run.state, self.documents)
        self._copies = {
            self._copy(number): document.name for number, document in enumerate(self.documents, 1) if self.sections
        }
        self.whole = list(self._copies)

    @cached_property
    def plans(self) -> list[tuple[str, str]]:
        return [(each.name, projection(each, self.sections) if self.sections else each.view) for each in self.documents]

    @cached_property
    def bindings(self) -> list[str]:
        state = self.state
        answers = [
            f"{question.question} Answer: {question.answer}"
            for question in state.questions.values()
            if question.answer and question.asked_by not in (GOAL, BASELINE)
        ]
        rulings = [
            f"On {finding.id} ({finding.title}): {ruling}"
            for finding in state.findings.values()
            if not self._cold and (ruling := ruling_on(finding))
        ]
        return [*state.options.require, *answers, *rulings]

    @cached_property
    def rules(self) -> list[tuple[str, str]]:
        """The instruction files of the folders that the work touches, the nearest to the top first."""
        paths = [fact.path for fact in self.state.facts if fact.path] + [file.path for file in self.state.files]
        folders = sorted({"", *(folder for path in paths for folder in parents(path))}, key=lambda f: (f.count("/"), f))
        found: dict[str, str] = {}
        for name in (str(PurePosixPath(folder, file)) for folder in folders for file in _RULE_FILES):
            if (text := (self.run.repo.read(name) or "").strip()) and text not in found.values():
                found[name] = text
        room, shown = _RULE_BYTES, {}
        for left, name in zip(range(len(found), 0, -1), sorted(found, key=lambda name: len(found[name])), strict=True):
            shown[name] = found[name][: room // left]
            room -= len(shown[name])
        cut = "\n[Cut here; the file has more.]"
        return [(name, text if shown[name] == text else shown[name] + cut) for name, text in found.items()]

    @cached_property
    def dossier(self) -> str:
        """Kept in the run's folder, since it is slow to make and a resumed call must be asked the same."""
        if not self._with_dossier or self.state.on_code:
            return ""
        key = hashlib.sha256("".join(each.fingerprint for each in self.documents).encode()).hexdigest()[:8]
        if (kept := read_if_there(self.run.folder.path / f"dossiers/{key}.txt")) is not None:
            return kept.decode(errors="replace")
        facts = check_plans(self.documents, self.run.repo, ignore=self.state.options.ignore, together=True)
        text = build_dossier(self.documents, facts, self.run.repo)
        self.run.folder.put(f"dossiers/{key}.txt", text)
        return text

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.run)

    @cached_property
    def sources(self) -> Sources:
        removed = self.snapshot.removed if self.state.on_code else {}
        return Sources(self.run.repo, self.documents, removed, [*self.bindings, self.goal or ""], self._copies)

    def code(self, part: int | None = None, *, steps: bool = False) -> CodeBrief | None:
        """One part of the change, or all of it."""
        if not self.state.on_code:
            return None
        diff = self.snapshot.diff_file(self.run, part)
        self.readable += [diff] if diff and diff not in self.readable else []
        files = [file for file in self.state.files if part is None or file.part in (None, part)]
        return CodeBrief(
            diff=self.run.shown(f"diffs/{diff.name}") if diff else None,
            parts=len({file.part for file in self.state.files if file.part}) if part else 1,
            files=[_listed(file) for file in files],
            steps=[_step(step) for step in self.state.steps] if steps else [],
            unplanned=self.state.unplanned if steps else [],
        )

    def _copy(self, number: int) -> str:
        name = f"plans/as-reviewed-{self.state.step}-{number}.md"
        self.readable.append(self.run.folder.put(name, self.documents[number - 1].view))
        return self.run.shown(name)


def _listed(file: ChangedFile) -> str:
    origin = f" from {file.old_path}" if file.old_path else ""
    skipped = f"; {file.skipped}, left out" if file.skipped else ""
    return file.path if file.status == "whole" and not skipped else f"{file.path} ({file.status}{origin}{skipped})"


def _step(step: StepStatus) -> str:
    lacking = f" (a program finds no change to {', '.join(step.lacking)})" if step.lacking else ""
    return f"{step.number}. {step.title}{lacking}"
