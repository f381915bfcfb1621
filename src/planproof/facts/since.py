"""Which of a plan's claims held at an earlier commit and no longer do, and the commit that broke each."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache

from planproof.document import Document
from planproof.errors import PlanproofError
from planproof.facts.engine import check_plans
from planproof.facts.model import Claim
from planproof.repo import Repo, git
from planproof.repo.history import Commit, commits_since, first_broken
from planproof.repo.revision import Revision


@dataclass(frozen=True)
class Broken:
    plan: str
    claim: Claim  # as it stands now
    was: str  # the evidence for it then
    commit: Commit | None  # None: work that is not committed yet

    def to_json(self) -> dict[str, object]:
        commit = asdict(self.commit) if self.commit else None
        return {"plan": self.plan, **self.claim.to_json(), "was": self.was, "commit": commit}


def broken_since(documents: Sequence[Document], repo: Repo, rev: str, *, ignore: Sequence[str] = ()) -> list[Broken]:
    if not repo.is_git:
        raise PlanproofError(f"{repo.root} is not a git repository, so it has no {rev!r}. Name one with --repo.")
    start = git.require_commit(repo.root, rev)
    commits = commits_since(repo, start)

    @cache
    def claims_at(commit: str | None) -> list[dict[tuple[int, int], Claim]]:
        """For each plan, its claims by their span. Bisection asks for the same commits again and again."""
        tree = Revision(repo.root, commit) if commit else repo
        return [
            {(it.start, it.end): it for it in facts.claims} for facts in check_plans(documents, tree, ignore=ignore)
        ]

    def culprit(plan: int, span: tuple[int, int], was: Claim | None) -> Commit | None:
        return first_broken(commits, lambda commit: _fallen(was, claims_at(commit.id)[plan].get(span)) is not None)

    found = []
    for plan, document in enumerate(documents):
        for span, now in claims_at(None)[plan].items():
            was = claims_at(start)[plan].get(span)
            if claim := _fallen(was, now):
                found.append(Broken(document.name, claim, was.evidence if was else "", culprit(plan, span, was)))
    return found


def _fallen(was: Claim | None, now: Claim | None) -> Claim | None:
    """The claim, refuted, if it held and no longer does. What is said only of faults, such as drift, held if unsaid."""
    if now is None or (was and was.verdict not in ("confirmed", "planned")):
        return None
    if now.verdict == "refuted":
        return now
    # Alone, a loosely cited file that is absent proves nothing. That it was there settles what the plan meant.
    was_there = was and was.kind == "path" and was.verdict == "confirmed" and was.path and was.intent != "delete"
    if was and was_there and now.verdict == "unverifiable" and now.evidence.startswith("not there"):
        return replace(now, verdict="refuted", severity="warning", evidence=f"{was.path} is gone")
    return None
