"""Decide what kind of repository a folder is."""

import os
from pathlib import Path

from planproof.errors import PlanproofError
from planproof.repo import git
from planproof.repo.base import Repo
from planproof.repo.disk import Folder, WorkTree
from planproof.repo.revision import Revision


def open_repo(path: Path | None = None, at: str | None = None) -> Repo:
    """The repository that holds `path` (default: the working directory), as it stands or at the revision `at`.

    A bare clone has no work tree, so it is read at HEAD unless `at` says otherwise.
    """
    folder = _readable_folder(path)
    try:
        answer = git.run(folder, "rev-parse", "--is-inside-work-tree", "--show-cdup")
    except git.GitMissing:
        if at is not None:
            raise
        return Folder(next((it for it in (folder, *folder.parents) if (it / ".git").exists()), folder))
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
    inside, _, way_up = answer.decode(errors="replace").partition("\n")
    if inside != "true":
        return Revision(folder, git.require_commit(folder, "HEAD" if at is None else at))
    root = (folder / way_up.strip()).resolve()
    return WorkTree(root) if at is None else Revision(root, git.require_commit(root, at))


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
