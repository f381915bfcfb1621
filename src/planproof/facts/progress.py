"""Tells a plan that has been built, or that is for another repository, from a plan that is wrong."""

from collections.abc import Sequence
from dataclasses import replace

from planproof.facts.context import Context
from planproof.facts.mentions import has_extension
from planproof.facts.model import Claim
from planproof.facts.suggest import tells_of_history


def files_already_made(context: Context, claims: Sequence[Claim]) -> str | None:
    """Why the plan looks implemented, if it does. One file that is in the way is a mistake; several are not."""
    in_the_way = {c.path for c in claims if c.kind == "path" and c.intent == "create" and c.severity and c.path}
    gone = {c.text for c in claims if c.kind == "path" and c.intent == "delete" and tells_of_history(c.evidence)}
    if not in_the_way and not gone:
        return None
    creations = [m for m in context.mentions if m.intent == "create" and m.firm and has_extension(m.name)]
    promised = {m.path for m in creations} - {m.path for m in creations if m.passage.done}
    present = promised & context.repo.files
    if in_the_way and (
        len(present) >= 3
        or (2 * len(present) >= len(promised) and (len(present) == 2 or _holds_code(context, in_the_way)))
    ):
        if len(promised) == 1:
            return "the file that it creates already exists, with the plan's code in it"
        return f"{len(present)} of the {len(promised)} files that it creates already exist"
    doomed = {m.name for m in context.mentions if m.intent == "delete" and m.firm and has_extension(m.name)}
    done, all_work = len(gone) + len(present), len(doomed | gone) + len(promised)
    if len(gone) >= 2 and done >= 3 and 2 * done > all_work:
        return f"{len(gone)} files that it deletes are already gone"
    return None


def _holds_code(context: Context, paths: set[str]) -> bool:
    """Whether most lines of one of the plan's code blocks stand in these files."""
    written = {line.strip() for path in paths for line in (context.repo.read(path) or "").splitlines()}
    for fence in context.fences:
        lines = {line for line in map(str.strip, fence.text.splitlines()) if len(line) >= 12}
        if len(lines) >= 3 and 5 * len(lines & written) >= 4 * len(lines):
            return True
    return False


def excuse_built_work(claim: Claim) -> Claim:
    """Once a plan is built, its account of the code before it is out of date, which is no fault."""
    if claim.verdict != "refuted":
        return claim
    if claim.kind == "path" and (claim.intent == "delete" or (claim.intent == "create" and claim.path)):
        evidence = "already made" if claim.intent == "create" else "already gone"
        return replace(claim, verdict="confirmed", severity=None, evidence=evidence, correction=None, sure=False)
    # Building a plan does not explain a file that never was, nor a command that cannot run.
    never_was = claim.evidence.startswith("no such file") and not tells_of_history(claim.evidence)
    plain = claim.intent == "modify" or claim.correction
    if claim.kind == "command" or (claim.kind == "path" and (claim.severity == "error" or (never_was and plain))):
        return replace(claim, severity="warning", sure=False)
    evidence = f"{claim.evidence}, but the plan looks implemented"
    return replace(claim, verdict="unverifiable", severity=None, evidence=evidence, sure=False)


def seems_foreign(claims: Sequence[Claim]) -> bool:
    needed = [claim for claim in claims if claim.kind == "path" and claim.intent in ("modify", "delete")]
    found = {claim.text for claim in needed if claim.verdict == "confirmed"}
    absent = {claim.text for claim in needed if claim.path is None and claim.verdict != "confirmed"}
    return len(absent) >= 3 and len(absent) > 3 * len(found)
