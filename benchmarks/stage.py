"""What the benchmarks of whole runs share: a small project and the tests' scripted agent, in a scratch folder."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import scripted
from support.project import PLANPROOF, Project

__all__ = ["PLANPROOF", "library_in", "scripted"]


def library_in(folder: Path) -> scripted.Library:
    (folder / "home").mkdir(parents=True)
    return scripted.Library(Project(folder / "repo", folder / "home"))
