"""What a repository declares: its packages, their scripts and dependencies, and its make and just targets."""

from planproof.repo.manifests.index import Manifests
from planproof.repo.manifests.locks import Locks
from planproof.repo.manifests.model import Manifest
from planproof.repo.manifests.targets import Targets

__all__ = ["Locks", "Manifest", "Manifests", "Targets"]
