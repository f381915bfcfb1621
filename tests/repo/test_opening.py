"""Every kind of repository answers the same questions, and none reads outside itself."""

import os

import pytest

from planproof.errors import PlanproofError
from planproof.repo import git, open_repo

FILES = {"src/app.py": "print(1)\n", "docs/é x.md": "text\n", ".gitignore": "build/\n*.log\n!keep.log\n"}


@pytest.fixture(params=["work tree", "revision", "bare clone", "linked work tree", "plain folder"])
def opened(request, project, tmp_path):
    """Commits what the test has written, and opens it in one of five ways."""

    def open_it():
        project.commit(FILES)
        other = tmp_path / "other"
        if request.param == "bare clone":
            project.git("clone", "-q", "--bare", ".", other)
        elif request.param == "linked work tree":
            project.git("worktree", "add", "-q", other)
        elif request.param == "plain folder":
            (project.root / ".git").rename(tmp_path / "gone")
        return open_repo(other if other.exists() else project.root, "HEAD" if request.param == "revision" else None)

    return open_it


def test_lists_and_reads(project, opened):
    project.write("logo.png", b"\x89PNG\0\0")
    project.write("wide.txt", "wide".encode("utf-16"))
    project.write(".planproof/runs/x.json", "{}")
    repo = opened()
    assert repo.files == {*FILES, "logo.png", "wide.txt"}
    assert [repo.read(path) for path in ("./src/app.py", "docs/é x.md", "wide.txt")] == ["print(1)\n", "text\n", "wide"]
    assert (repo.read("logo.png"), repo.read_bytes("logo.png")) == (None, b"\x89PNG\0\0")
    assert repo.is_dir("src/") and repo.exists("src") and not repo.exists("src/other.py")
    assert dict(repo.read_many(["src/app.py", "wide.txt", "none"], limit=9)) == {
        "src/app.py": b"print(1)\n",
        "wide.txt": None,
        "none": None,
    }


def test_ignore_rules(project, opened):
    project.write("src/.gitignore", "/local.py\n")
    repo = opened()
    asked = ["build/out.js", "build/", "a/b.log", "keep.log", "src/local.py", "local.py", "src/app.py", "../x.log"]
    assert [path for path in asked if repo.is_ignored(path)] == ["build/out.js", "build/", "a/b.log", "src/local.py"]


def test_nothing_outside_or_private_is_read(project, opened, tmp_path):
    (tmp_path / "secret").write_text("secret")
    links = {"out": "../secret", "absolute": tmp_path / "secret", "up": "..", "config": ".git/config", "loop": "loop"}
    for name, target in {**links, "alias": "src"}.items():
        (project.root / name).symlink_to(target)
    repo = opened()
    for path in (*links, "up/secret", "../secret", str(tmp_path / "secret"), ".git/config", "src/../.git/HEAD", "a\0"):
        assert repo.read_bytes(path) is None, path
    assert repo.read("alias/app.py") == "print(1)\n"
    assert not repo.is_ignored("up/x.py")


def test_a_work_tree_is_read_as_it_stands_and_a_revision_as_it_was(project):
    first = project.commit(FILES)
    project.write("src/new.py", "")
    project.write("run.log", "")
    os.mkfifo(project.root / "pipe.log")
    (project.root / "src/app.py").unlink()
    repo = open_repo(project.root / "src")
    assert (repo.root, repo.head(), repo.rev) == (project.root, first, None)
    assert (repo.files - repo.tracked, "src/app.py" in repo.files) == ({"src/new.py"}, False)
    assert repo.read("pipe.log") is None
    assert (repo.relative(project.root / "src/x.py"), repo.relative(project.root.parent)) == ("src/x.py", None)
    assert open_repo(project.root, "main").files == set(FILES)


def test_a_named_subfolder_with_a_manifest_is_its_own_root(project):
    project.commit({"web/package.json": "{}", "top.py": ""})
    for at in (None, "HEAD"):
        assert open_repo(project.root / "web", at).files == {"package.json"}
    assert open_repo(project.root / "web", climb=True).root == project.root


def test_no_commits(project):
    project.write("a.py", "")
    assert (open_repo(project.root).files, open_repo(project.root).head()) == ({"a.py"}, None)
    with pytest.raises(PlanproofError, match="has no commits yet"):
        open_repo(project.root, "HEAD")


def test_submodules_are_folders_whose_files_are_unknown(project):
    commit = project.commit(FILES)
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib/dep")
    project.git("commit", "-qm", "submodule")
    for repo in (open_repo(project.root), open_repo(project.root, "HEAD")):
        assert repo.is_dir("lib/dep") and repo.in_submodule("lib/dep/x.c") and "lib/dep" not in repo.files


def test_a_sparse_checkout_still_has_its_files(project):
    project.commit(FILES)
    project.git("sparse-checkout", "set", "docs")
    assert not (project.root / "src").exists()
    assert open_repo(project.root).read("src/app.py") == "print(1)\n"


def test_a_shallow_clone_says_why_a_commit_is_missing(project, tmp_path):
    project.commit(FILES)
    project.commit()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), tmp_path / "shallow")
    with pytest.raises(PlanproofError, match="git fetch --unshallow"):
        open_repo(tmp_path / "shallow", "HEAD~1")


def test_a_partial_clone_fetches_nothing(project, tmp_path):
    project.commit(FILES)
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--bare", "--filter=blob:none", project.root.as_uri(), tmp_path / "partial")
    repo = open_repo(tmp_path / "partial")
    assert "src/app.py" in repo.files
    assert [repo.read("src/app.py"), repo.read(".gitignore")] == [None, None]


def test_without_git_the_folder_is_walked(project, monkeypatch):
    project.commit(FILES)
    monkeypatch.setenv("PATH", "")
    repo = open_repo(project.root / "src")
    assert (repo.is_git, repo.files, repo.head()) == (False, set(FILES), None)
    with pytest.raises(PlanproofError, match="Install git"):
        open_repo(project.root, "HEAD")


@pytest.mark.parametrize(
    ("folder", "at", "message"),
    [
        ("repo/none", None, "no such folder"),
        ("repo/src/app.py", None, "is a file"),
        ("repo", "nope", "no commit 'nope'"),
        ("repo", "--all", "no commit '--all'"),
        (".", "HEAD", "not a git repository"),
    ],
)
def test_bad_input_names_its_cause(project, tmp_path, folder, at, message):
    project.commit(FILES)
    with pytest.raises(PlanproofError, match=message):
        open_repo(tmp_path / folder, at)


def test_git_heeds_no_inherited_repository_and_starts_no_configured_program(project, monkeypatch, tmp_path):
    project.commit(FILES)
    for setting in ("core.fsmonitor", "diff.external"):
        project.git("config", setting, f"touch {tmp_path}/ran #")
    project.write("src/app.py", "print(2)\n")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert open_repo(project.root).tracked == set(FILES)
    assert b"+print(2)" in git.run(project.root, "diff")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("at", ["HEAD@{99}", "@{upstream}", "HEAD..HEAD", "--all", ""])
def test_what_names_no_single_commit_is_refused_alike(project, at):
    project.commit({"a.py": ""})
    with pytest.raises(PlanproofError, match="no commit"):
        open_repo(project.root, at)


def test_ignore_rules_with_wildcards_hold_at_a_revision_as_they_do_for_git(project):
    rules = ["# notes", "*.py[cod]", "**/cache/", r"\#draft", "out?", "*.log  ", "!keep.log", "/top/*", "[Bb]in"]
    project.commit({".gitignore": "\n".join(rules), "only/.gitignore": "*\n!.gitignore"})
    ignored = ["a.pyc", "x/cache/a", "#draft", "out1", "a.log", "top/a", "Bin/a", "only/a"]
    for repo in (open_repo(project.root), open_repo(project.root, "HEAD")):
        assert list(filter(repo.is_ignored, [*ignored, "a.py", "keep.log", "x/top/a", "# notes"])) == ignored
