"""A work tree, a revision or a plain folder, read through one interface."""

from planproof.repo.base import Repo
from planproof.repo.opening import open_repo

__all__ = ["Repo", "open_repo"]
