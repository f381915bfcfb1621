"""One plan in several files, such as a plan.md with its tasks.md, or step-1.md and step-2.md."""

import posixpath
import re
from collections.abc import Collection, Iterator

from planproof.document import Document, parse
from planproof.facts.cues import cue, file_words
from planproof.facts.resolve import Tree

_MOST_PARTS = 20
_LONGEST_PART = 500_000


def is_part(name: str) -> bool:
    """Whether a document is named for its role in a plan, and not for its subject."""
    stem = posixpath.basename(name).partition(".")[0].lower()
    numbered = re.match(r"([a-z]+)[-_ ]?\d+(?![a-z\d])", stem)
    return stem in file_words("plan_parts") or bool(numbered and cue("step").fullmatch(numbered[1]))


def other_parts(folder: str, given: Collection[str], tree: Tree) -> Iterator[Document]:
    """The parts in a folder of the repository that were not asked for. They still say what the plan creates."""
    paths = (posixpath.join(folder, base) for base in tree.children.get(folder, ()))
    for path in [it for it in paths if it.endswith(".md") and is_part(it) and it not in given][:_MOST_PARTS]:
        text = tree.repo.read(path)
        if text and text.strip() and len(text) <= _LONGEST_PART:
            yield parse(text, path)
