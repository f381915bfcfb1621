"""What gets reviewed, and in which mode."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from planproof.api.finding import newest_plan, plan_folders, plans_in
from planproof.api.memory import approved_plan_for
from planproof.api.place import Place
from planproof.document import decode, is_plan_name, parse, read_source
from planproof.errors import PlanproofError
from planproof.repo.changes import list_changes, merge_base
from planproof.review.code import code_changes, is_report
from planproof.review.events import PlanFile
from planproof.review.model import Mode

_MOST_FILES = 24


class NothingToReview(PlanproofError):
    """No target was named, and there are neither changes nor plans."""


@dataclass
class Subject:
    mode: Mode
    plans: list[PlanFile] = field(default_factory=list)
    whole_files: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    base: str | None = None
    promised_at: str | None = None
    folders: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def targets(self) -> list[str]:
        plans = [plan.name for plan in self.plans]
        return plans if self.mode == "plan" else [*plans, *(self.whole_files or self.changed)]


class Chooser:
    def __init__(self, place: Place, stdin_text: bytes | str | None, stdin_filename: str | Path | None) -> None:
        self.place, self.settings = place, place.settings
        self.stdin_text, self.stdin_filename = stdin_text, stdin_filename
        self.notes: list[str] = []

    def choose(self, targets: Sequence[str | Path]) -> Subject:
        words = [target for target in targets if target in ("plan", "code")]
        paths = [Path(target).expanduser() for target in dict.fromkeys(targets) if target not in words]
        mode = self._mode(words)
        given = self.settings.get("plan") if self.settings.get("mode") != "code" else None
        named_plan = [Path("-") if given == "-" else self.place.path_setting("plan") or Path()] if given else []
        is_plan = [mode == "plan" or (mode != "code" and _looks_like_a_plan(path)) for path in paths]
        plans = [path for path, yes in zip(paths, is_plan, strict=True) if yes]
        sources = [path for path in paths if path not in plans]
        on_code = mode in ("code", "code-vs-plan") or (mode is None and self.settings.source("base").startswith("--"))
        if not on_code and not sources and (plans or mode == "plan"):
            subject = self._plan_subject(plans or named_plan)
        else:
            subject = self._code_subject(sources, self._read(plans or named_plan), mode, on_code)
        subject.notes = self.notes
        return subject

    def _mode(self, words: Sequence[str | Path]) -> Mode | None:
        mode: Mode | None = self.settings.get("mode")
        flagged = mode if self.settings.source("mode").startswith("--") else None
        if len({*words, *([flagged.partition("-")[0]] if flagged else [])}) > 1:
            raise PlanproofError("both a plan review and a code review were asked for. Choose `plan` or `code`.")
        return flagged or ("plan" if "plan" in words else "code" if words else mode)

    def _plan_subject(self, paths: list[Path], *, built: bool = False) -> Subject:
        if not (paths := paths or newest_plan(self.place, built=built)):
            folders = ", ".join(self.place.name_of(folder) for folder in plan_folders(self.place))
            raise NothingToReview(f"there is nothing to review: no plan in {folders}. Name a plan or a source file.")
        return Subject("plan", self._read(paths))

    def _code_subject(self, sources: list[Path], plans: list[PlanFile], mode: Mode | None, on_code: bool) -> Subject:
        place, rev = self.place, self.settings.get("base")
        subject = Subject("code", plans, [self._source(path) for path in sources])
        subject.base = merge_base(place.repo, rev) if rev else place.repo.head()
        subject.folders = [
            name for folder in plan_folders(place) if (name := place.repo.relative(folder)) and name != "."
        ]
        if not sources:
            changes = list_changes(place.repo, subject.base)
            changes = code_changes(place.repo, changes, (plan.name for plan in plans), subject.folders)
            subject.changed = [change.path for change in changes]
            if not changes and (on_code or plans):
                since = f" since {rev}" if rev else "" if place.repo.is_git else ", as this is no git repository"
                raise NothingToReview(
                    f"there are no changes to review{since}. Name a file, or a branch's start with --base."
                )
            if not changes:
                return self._plan_subject([])
            if not plans and mode != "code" and (approved := approved_plan_for(place, subject.changed)):
                subject.plans = self._read([place.root / name for name in approved.texts])
                self.notes.append(f"The changes touch the files of the approved plan {subject.plans[0].name}.")
                with suppress(PlanproofError):  # that commit may be gone
                    subject.promised_at = None if rev else merge_base(place.repo, approved.start.head or "HEAD")
        if mode == "code-vs-plan" and not subject.plans:
            subject.plans = self._plan_subject([], built=True).plans
        subject.mode = "code-vs-plan" if subject.plans else "code"
        return subject

    def _source(self, path: Path) -> str:
        name = self.place.repo.relative(path)
        if not path.exists():
            raise PlanproofError(f"{path}: no such file. Check the path.")
        if path.is_dir():
            raise PlanproofError(f"{path} is a folder. Name source files, or none to review the changes.")
        if name is None or not (self.place.repo.read(name) or "").strip():
            cause = "is outside the repository" if name is None else "is empty, binary or unreadable"
            raise PlanproofError(f"{path} {cause}. Name a plan, or a source file of this repository.")
        return name

    def _read(self, paths: Sequence[Path]) -> list[PlanFile]:
        files = []
        for path in paths:
            if not (inside := plans_in(self.place, path) if path.is_dir() else [path]):
                raise PlanproofError(f"{path} holds no plan. Name a Markdown or HTML plan, or source files.")
            files += inside
        reports = [path for path in files if str(path) != "-" and is_report(path)]  # a glob such as plan* takes them in
        if reports and not (files := [path for path in files if path not in reports]):
            raise PlanproofError(f"{reports[0]} is the report of a review. Name the plan itself.")
        if len(files) > _MOST_FILES:
            raise PlanproofError(f"{len(files)} files would be reviewed as one plan. Name the one that you mean.")
        return list({plan.name: plan for plan in map(self._plan, files)}.values())

    def _plan(self, path: Path) -> PlanFile:
        if str(path) == "-":
            text = self.stdin_text or b""
            source = decode(text.encode() if isinstance(text, str) else text, "standard input")
            name = self.place.name_of(self.place.root / (self.stdin_filename or "stdin-plan.md"))
            return PlanFile(name=name, text=source.text)
        source, name = read_source(path), self.place.name_of(path)
        if origin := parse(source.text, name).markdown_source:
            for file in (path.parent / origin, self.place.root / origin):
                near = file.resolve().is_relative_to(self.place.root) or file.resolve().parent == path.resolve().parent
                if near and file.suffix.lower() in (".md", ".markdown") and file.is_file():
                    self.notes.append(
                        f"{name} is made from {self.place.name_of(file)}, which is reviewed and edited instead."
                    )
                    return self._plan(file)
            self.notes.append(
                f"{name} names the source {origin}, which is not in the repository, so the page is reviewed."
            )
        return PlanFile(name=name, text=source.text, data=source.data)


def _looks_like_a_plan(path: Path) -> bool:
    return str(path) == "-" or path.is_dir() or (is_plan_name(path) and path.name.lower() != "index.html")
