from planproof.repo import open_repo
from planproof.repo.history import commits_since, fates, first_broken, recent_changesets


def test_a_file_is_followed_through_its_moves(project):
    project.commit({"a.py": "some text\n" * 9, "dropped.py": "other\n"})
    project.git("mv", "a.py", "b.py")
    project.commit()
    project.git("mv", "b.py", "c.py")
    project.commit()
    project.git("rm", "-q", "dropped.py")
    project.commit(message="Drop it")

    found = fates(open_repo(project.root), ["a.py", "dropped.py", "never.py", "*.py"])

    assert {path: fate.moved_to for path, fate in found.items()} == {"a.py": "c.py", "dropped.py": None}
    assert found["dropped.py"].commit.subject == "Drop it"


def test_changesets_come_newest_first_without_the_first_import(project):
    project.commit({"a.py": "1"})
    project.commit({"a.py": "2", "b c.py": "1"})
    project.commit()
    project.commit({"b c.py": "2"})
    found = recent_changesets(open_repo(project.root))
    assert [(set(it.files), set(it.added)) for it in found] == [({"b c.py"}, set()), ({"a.py", "b c.py"}, {"b c.py"})]


def test_bisection_finds_the_commit_that_broke_it(project):
    ids = [project.commit(message=f"step {n}") for n in range(6)]
    commits = commits_since(open_repo(project.root), ids[0])
    for first in range(1, 6):
        assert first_broken(commits, lambda it, first=first: it.id in ids[first:]).subject == f"step {first}"
    assert first_broken(commits, lambda _: False) is None


def test_no_commits_is_no_history(project):
    repo = open_repo(project.root)
    assert (fates(repo, ["a.py"]), recent_changesets(repo)) == ({}, [])
