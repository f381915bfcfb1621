"""`check()`: prove or refute what plans say about their repository. No model takes part."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from planproof.document import Document, Source, decode, parse, plan_files, read_source
from planproof.errors import PlanproofError
from planproof.facts import Claim, apply_corrections, check_plans
from planproof.files import replace_if_unchanged
from planproof.render.check_result import CheckedPlan, CheckResult
from planproof.repo import Repo, open_repo
from planproof.settings import load_settings

__all__ = ["CheckResult", "check"]

PathName = str | os.PathLike[str]
STDIN = "-"
FILED_AWAY = frozenset({"completed", "done", "archive", "archived"})


class _Plan(NamedTuple):
    path: Path | None  # None: given as text
    source: Source
    document: Document
    note: str = ""


def check(
    *plans: PathName,
    repo: PathName | None = None,
    at: str | None = None,
    stdin_text: str | bytes | None = None,
    stdin_filename: PathName | None = None,
    strict: bool | None = None,
    ignore: Sequence[str] = (),
    fix: bool = False,
    diff: bool = False,
    dossier: bool = False,
    since: str | None = None,
    against: str | None = None,
) -> CheckResult:
    """Check plans, or folders of plans. The keywords are the flags of `planproof check`.

    The plan "-" is `stdin_text`. Nothing is written unless `fix` is set. Bad input raises PlanproofError.
    """
    targets = [os.fspath(plan) for plan in plans] or ([STDIN] if stdin_text is not None else [])
    fix = fix and not diff
    _refuse_misuse(targets, stdin_text, fix=fix, diff=diff, since=since, against=against)
    tree = _open(repo, at, targets)
    settings = load_settings(tree.root, {"strict": strict})
    ignore = [*settings.get("ignore", ()), *ignore]
    found, skipped = _gather(targets, tree, stdin_text, stdin_filename)
    documents = [plan.document for plan in found]
    result = CheckResult(tree.root, (), tuple(skipped), strict=settings.get("strict", False))

    if against is not None:
        tree, result = _against(documents, tree, against, result)
    if since is not None:
        from planproof.facts.since import broken_since

        result = replace(result, broken=tuple(broken_since(documents, tree, since, ignore=ignore)))
    facts = check_plans(documents, tree, ignore=ignore)
    checked = [
        CheckedPlan(plan.document, it.claims, (*filter(None, [plan.note]), *it.notes), it.looks_implemented)
        for plan, it in zip(found, facts, strict=True)
    ]
    if dossier:
        from planproof.facts.dossier import build_dossier

        result = replace(result, dossier=build_dossier(documents, facts, tree))
    if fix or diff:
        checked = _corrected(found, checked, tree, ignore, write=fix)
    return replace(result, plans=tuple(checked), written=fix and any(plan.fixes for plan in checked))


def _refuse_misuse(
    targets: list[str], text: str | bytes | None, *, fix: bool, diff: bool, since: str | None, against: str | None
) -> None:
    if not targets or not all(targets):
        raise PlanproofError("no plan was named. Name a plan, a folder of plans, or - for standard input.")
    if STDIN in targets and text is None:
        raise PlanproofError("the plan - needs its text. Pass it as stdin_text.")
    if fix and STDIN in targets:
        raise PlanproofError("--fix cannot write to standard input. Use --diff to see the corrections.")
    asked = {"--diff" if diff else "--fix": fix or diff, "--since": since is not None, "--against": against is not None}
    if len(flags := [flag for flag, given in asked.items() if given]) > 1:
        raise PlanproofError(f"{flags[0]} and {flags[1]} do not go together. Run one after the other.")


def _open(folder: PathName | None, at: str | None, targets: list[str]) -> Repo:
    """Someone who stands in no repository means the one that holds the plan, if there is one."""
    if folder is None and targets[0] != STDIN and not _repository_above(Path.cwd()):
        folder = _repository_above(Path(targets[0]).absolute())
    return open_repo(None if folder is None else Path(folder), at)


def _repository_above(path: Path) -> Path | None:
    return next((it for it in (path, *path.parents) if os.path.lexists(it / ".git")), None)


def _gather(
    targets: list[str], repo: Repo, text: str | bytes | None, text_name: PathName | None
) -> tuple[list[_Plan], list[str]]:
    """The plans to check, each once, and the names of the completed ones that were passed over."""
    plans: list[_Plan] = []
    skipped = []
    for target in dict.fromkeys(targets):
        if target == STDIN and text is not None:
            data = text if isinstance(text, bytes) else text.encode(errors="replace")
            source = decode(data, "standard input")
            name = _name(repo.root / text_name, repo) if text_name else "<stdin>"
            plans.append(_Plan(None, source, parse(source.text, name)))
        elif not Path(target).is_dir():
            plans.append(_read(Path(target), repo))
        else:
            paths = [path for path in plan_files(Path(target)) if _belongs(path, Path(target), repo)]
            if not paths:
                raise PlanproofError(f"{target} holds no Markdown or HTML plan. Name a plan, or another folder.")
            for path in paths:
                filed_away = not FILED_AWAY.isdisjoint(path.relative_to(target).parts[:-1])
                if filed_away or (plan := _read(path, repo)).document.completed:
                    skipped.append(_name(path, repo))
                else:
                    plans.append(plan)
    unique = {plan.document.name: plan for plan in plans}
    return list(unique.values()), [name for name in skipped if name not in unique]


def _belongs(path: Path, folder: Path, repo: Repo) -> bool:
    """Not an empty placeholder, and not a link to a file that the user never named: it may have come with a clone."""
    real = path.resolve()
    return path.stat().st_size > 2 and (real.is_relative_to(folder.resolve()) or real.is_relative_to(repo.root))


def _name(path: Path, repo: Repo) -> str:
    return repo.relative(path) or os.path.normpath(path.absolute())


def _read(path: Path, repo: Repo) -> _Plan:
    source = read_source(path)
    document = parse(source.text, _name(path, repo))
    if (named := document.markdown_source) and re.fullmatch(r"[^\0]{1,200}\.(md|markdown)", named):
        for candidate in (path.parent / named, repo.root / named):
            real = Path(os.path.realpath(candidate))
            # The name comes from the plan, so it may lead only to the plan's own folder or into the repository.
            allowed = real.parent == Path(os.path.realpath(path.parent)) or real.is_relative_to(repo.root)
            if allowed and real.is_file():
                source, note = read_source(real), f"Checked in place of {document.name}, which is made from it."
                return _Plan(real, source, parse(source.text, _name(real, repo)), note)
    return _Plan(path, source, document)


def _against(documents: list[Document], after: Repo, rev: str, result: CheckResult) -> tuple[Repo, CheckResult]:
    """The delivery, and the code as it was before: that is what the plan's claims speak of."""
    from planproof.facts.delivery import hold_against
    from planproof.repo.changes import list_changes, merge_base

    base = merge_base(after, rev)
    before = open_repo(after.root, base)
    return before, replace(result, delivery=hold_against(documents, before, after, list_changes(after, base)))


def _corrected(
    found: list[_Plan], checked: list[CheckedPlan], repo: Repo, ignore: Sequence[str], *, write: bool
) -> list[CheckedPlan]:
    """Work out the sure corrections. With `write`, save them, and say what remains."""
    from planproof.render.patch import unified_diff

    texts = [apply_corrections(plan.document, plan.claims) for plan in checked]
    checked = [
        replace(plan, fixes=_fixes(plan, text), diff=unified_diff(plan.path, plan.document.text, text))
        for plan, text in zip(checked, texts, strict=True)
    ]
    if not write or not any(plan.fixes for plan in checked):
        return checked
    # Everything is encoded first, so that a character that one file cannot hold leaves them all as they were.
    saves = [(plan, plan.source.encode(text)) for plan, text in zip(found, texts, strict=True)]
    for plan, data in saves:
        if plan.path and data != plan.source.data:
            replace_if_unchanged(plan.path, plan.source.data, data)
    documents = [parse(text, plan.path) for plan, text in zip(checked, texts, strict=True)]
    return [
        replace(plan, document=document, claims=facts.claims)
        for plan, document, facts in zip(checked, documents, check_plans(documents, repo, ignore=ignore), strict=True)
    ]


def _fixes(plan: CheckedPlan, corrected: str) -> tuple[Claim, ...]:
    """The sure corrections that made it into the text. One that overlaps another, or is markup, does not."""
    fixes, shift = [], 0
    for claim in sorted(plan.claims, key=lambda claim: claim.start):
        if claim.sure and claim.correction and corrected.startswith(claim.correction, claim.start + shift):
            fixes.append(claim)
            shift += len(claim.correction) - (claim.end - claim.start)
    return tuple(fixes)
