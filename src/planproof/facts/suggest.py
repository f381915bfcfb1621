"""The file that a wrong path most likely means."""

from collections.abc import Sequence
from typing import NamedTuple

from planproof.facts.resolve import Tree
from planproof.repo import Repo

_MOST_NAMESAKES = 2000


class Suggestion(NamedTuple):
    path: str  # empty where the file is gone for good
    why: str
    sure: bool = False
    close: bool = False  # one folder or a few letters away


def suggest(name: str, tree: Tree) -> Suggestion | None:
    return _same_name(name, tree) or _near_name(name, tree)


def from_history(names: Sequence[str], repo: Repo) -> dict[str, Suggestion]:
    """What git remembers of those that once were files."""
    from planproof.repo.history import fates

    return {
        name: Suggestion(fate.moved_to, f"moved to {fate.moved_to} by {fate.commit}", sure=True)
        if fate.moved_to
        else Suggestion("", f"deleted by {fate.commit}")
        for name, fate in fates(repo, names).items()
    }


def tells_of_history(evidence: str) -> bool:
    """Whether a claim's evidence holds what `from_history` found."""
    return "; moved to " in evidence or "; deleted by " in evidence


def _same_name(name: str, tree: Tree) -> Suggestion | None:
    folder, _, base = name.rpartition("/")
    namesakes = tree.files.ending(base)[:_MOST_NAMESAKES]
    if not namesakes or not folder:
        return None
    from rapidfuzz.distance import Levenshtein

    parts = folder.split("/")
    typos = [path for path in namesakes if Levenshtein.distance(name, path, score_cutoff=2) <= min(2, len(folder) // 6)]
    ranked = sorted((Levenshtein.distance(parts, path.split("/")[:-1]), path) for path in typos or namesakes)
    distance, best = ranked[0]
    where = best.rpartition("/")[0] or "the top folder"
    close = bool(typos) or (distance == 1 and "/" in best)
    if len(namesakes) == 1:
        skipped_folders = distance == best.count("/") - len(parts)
        return Suggestion(best, f"the only {base} is in {where}", sure=close or skipped_folders, close=close)
    if close and (len(ranked) == 1 or ranked[1][0] > distance):
        sibling = best.count("/") == len(parts)
        return Suggestion(best, f"the nearest {base} is in {where}", sure=bool(typos), close=bool(typos) or not sibling)
    return None


def _near_name(name: str, tree: Tree) -> Suggestion | None:
    """A file of the same kind whose name is much the same, in that folder or, for a bare name, anywhere."""
    folder, _, base = name.rpartition("/")
    folders = [folder] if folder in tree.repo.folders else tree.folders.ending(folder)[:1]
    if folder and not folders:
        return None
    names = tree.children.get(folders[0], ()) if folder else tree.extensions.get(base.rpartition(".")[2], ())
    if not names:
        return None
    from rapidfuzz import fuzz, process

    for match, score, _ in process.extract(base, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=75):
        path = f"{folders[0]}/{match}" if folder else tree.files.ending(match)[0]
        if match.lower() == base.lower():
            return Suggestion(path, f"it is spelled {match}", sure=bool(folder), close=bool(folder))
        stems = (it.partition(".")[0].lstrip("0123456789-_") for it in (base, match))
        if fuzz.ratio(*stems) >= 75:
            return Suggestion(path, f"the nearest name is {match}", close=score >= 80 and len(base) > 12)
    return None
