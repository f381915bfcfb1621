"""Lenses: Markdown files whose first paragraph is a question and whose rest is a short checklist."""

import re
from pathlib import Path

from planproof.errors import PlanproofError
from planproof.repo import Repo
from planproof.review.model import CHECKER, FRESH, PLANNER, USER, VERIFIER, Model

OWN_FOLDER = ".planproof-lenses"
MOST_OWN = 8
LARGEST = 16_000


class Lens(Model):
    name: str
    description: str
    checklist: str


def _lens(name: str, text: str) -> Lens:
    description, _, checklist = text.replace("\r\n", "\n").strip().partition("\n\n")
    return Lens(name=name, description=description, checklist=checklist)


def builtin_lenses() -> list[Lens]:
    return [_lens(path.stem, path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.md"))]


def own_lenses(repo: Repo) -> list[Lens]:
    """The lenses that the repository adds."""
    paths = sorted((repo.root / OWN_FOLDER).glob("*.md"))
    paths = [path for path in paths if path.stem.lower() != "readme"]
    if len(paths) > MOST_OWN:
        raise PlanproofError(f"{OWN_FOLDER} holds {len(paths)} lenses, and each costs a call. Keep at most {MOST_OWN}.")
    taken = {CHECKER, FRESH, PLANNER, USER, VERIFIER, *(lens.name for lens in builtin_lenses())}
    lenses = []
    for path in paths:
        name = f"{OWN_FOLDER}/{path.name}"
        if path.stem in taken or not re.fullmatch(r"[\w-]+", path.stem):
            raise PlanproofError(f"{name} cannot be a lens under that name. Give it a one-word name of its own.")
        text = repo.read(name)
        if not text or not text.strip() or len(text) > LARGEST:
            raise PlanproofError(f"{name} is empty, too long, or no text inside the repository. Make it a short list.")
        lenses.append(_lens(path.stem, text))
    return lenses
