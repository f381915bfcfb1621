"""The file that a wrong path most likely means."""

from dataclasses import dataclass

from planproof.facts.resolve import Tree


@dataclass(frozen=True)
class Suggestion:
    path: str
    why: str
    sure: bool = False
    misplaced: bool = False  # the same file name, with one folder more, less or different


def suggest(name: str, tree: Tree) -> Suggestion | None:
    return _same_name(name, tree) or _near_name(name, tree)


def _same_name(name: str, tree: Tree) -> Suggestion | None:
    folder, _, base = name.rpartition("/")
    namesakes = tree.files.by_base.get(base, [])
    if not namesakes or not folder:
        return None
    from rapidfuzz.distance import Levenshtein

    parts = folder.split("/")
    ranked = sorted((Levenshtein.distance(parts, path.split("/")[:-1]), path) for path in namesakes[:2000])
    distance, best = ranked[0]
    where = best.rpartition("/")[0] or "the top folder"
    if len(ranked) == 1:
        near = distance == 1 and "/" in best
        return Suggestion(
            best, f"the only {base} is in {where}", sure=near or best.startswith(f"{parts[0]}/"), misplaced=near
        )
    if distance == 1 and ranked[1][0] > 1:
        return Suggestion(best, f"the nearest {base} is in {where}", misplaced=len(best.split("/")) != len(parts) + 1)
    return None


def _near_name(name: str, tree: Tree) -> Suggestion | None:
    from rapidfuzz import fuzz, process

    folder, _, base = name.rpartition("/")
    folders = [folder] if folder in tree.repo.folders else tree.folders.ending(folder)[:1]
    if folder and not folders:
        return None
    names = sorted(tree.children.get(folders[0], ())) if folder else tree.files.by_base.keys()
    match = process.extractOne(base, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=70 if folder else 85)
    if not match:
        return None
    path = f"{folders[0]}/{match[0]}" if folder else min(tree.files.by_base[match[0]])
    if match[0].lower() == base.lower():
        return Suggestion(path, f"it is spelled {match[0]}", sure=bool(folder))
    return Suggestion(path, f"the nearest name is {match[0]}")
