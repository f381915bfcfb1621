"""Decide what kind of repository a folder is."""

import os
from pathlib import Path

from planproof.errors import PlanproofError
from planproof.repo import git
from planproof.repo.base import Repo
from planproof.repo.disk import Folder, WorkTree
from planproof.repo.revision import Revision

_PROJECT_FILES = (".planproof.toml", "pyproject.toml", "package.json", "go.mod", "Cargo.toml", "pom.xml", "Gemfile")


def open_repo(path: Path | None = None, at: str | None = None, *, climb: bool = False) -> Repo:
    """The repository that holds `path` (default: the working directory), as it stands or at the revision `at`.

    The root is the top of the work tree. A named subfolder with a manifest of its own is a project in itself, and is
    the root, unless `climb` says that it is only where someone stands. A bare clone is read at HEAD by default.
    """
    folder = _readable_folder(path)
    is_project = path is not None and not climb and any((folder / name).is_file() for name in _PROJECT_FILES)
    try:
        inside, way_up, commit = _ask_git(folder, at)
    except git.GitMissing:
        if at is not None:
            raise
        tops = (it for it in (folder, *folder.parents) if (it / ".git").exists())
        return Folder(folder if is_project else next(tops, folder))
    except git.GitError as error:
        if "dubious ownership" in str(error):
            raise PlanproofError(
                f"git does not trust the repository at {folder}, which belongs to another user. "
                "Add its top folder to git's safe.directory setting."
            ) from error
        if "not a git repository" not in str(error):
            raise
        if at is not None:
            raise PlanproofError(
                f"{folder} is not a git repository, so it has no revision {at!r}. Name a repository with --repo."
            ) from error
        return Folder(folder)
    if not inside:
        return Revision(folder, commit or git.require_commit(folder, "HEAD" if at is None else at))
    root = folder if is_project else (folder / way_up).resolve()
    if is_project and at is None and way_up and git.attempt(folder, "check-ignore", "."):
        return Folder(folder)  # git would list none of its files
    return WorkTree(root) if at is None else Revision(root, commit or git.require_commit(root, at))


def _ask_git(folder: Path, at: str | None) -> tuple[bool, str, str | None]:
    """Whether the folder is in a work tree, the way up to its top, and the commit that `at` names, if any.

    One process answers all three. It fails where there is no such commit, and is then asked only the first two.
    """
    place = ("rev-parse", "--is-inside-work-tree", "--show-cdup")
    question = [] if at is None else git.commit_question(at)
    whole = git.attempt(folder, *place, *question) if question else None
    lines = (whole or git.run(folder, *place)).decode(errors="replace").splitlines()
    inside = lines[:1] == ["true"]
    return inside, lines[1] if inside else "", lines[-1] if whole else None


def _readable_folder(path: Path | None) -> Path:
    try:
        folder = Path(os.path.realpath(path or Path.cwd()))
        os.scandir(folder).close()
    except FileNotFoundError as error:
        raise PlanproofError(f"no such folder: {path or '.'}. Name the repository's folder with --repo.") from error
    except NotADirectoryError as error:
        raise PlanproofError(f"{path} is a file, not a folder. Name the repository's folder with --repo.") from error
    except OSError as error:
        raise PlanproofError(f"cannot read {path or '.'}: {error.strerror}. Check its permissions.") from error
    return folder
