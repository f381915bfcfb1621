import pytest

from planproof.repo import disk, open_repo, search


@pytest.mark.parametrize("at", [None, "HEAD"])
def test_names_are_found_as_whole_words(project, at):
    project.commit(
        {"a.py": "load()\nreload()\nload_all(load, load)\n", "b.bin": b"\0load", "c.cs": "load".encode("utf-16")}
    )
    found = search.search(open_repo(project.root, at), ["load", "load_all", "absent"])
    assert {name: hits.lines for name, hits in found.items()} == {
        "load": {"a.py": [1, 3], "c.cs": [1]},
        "load_all": {"a.py": [3]},
        "absent": {},
    }


def test_a_common_name_is_capped(project, monkeypatch):
    monkeypatch.setattr(search, "MOST_FILES", 2)
    project.commit({f"{n}.py": "name\n" * 99 for n in range(3)})
    hits = search.search(open_repo(project.root), ["name"])["name"]
    assert (list(hits.lines), len(hits.lines["0.py"]), hits.more) == (["0.py", "1.py"], search.MOST_LINES, True)


def test_narrowing_a_large_tree_loses_no_file(project, monkeypatch):
    monkeypatch.setattr(disk, "_LARGE_TREE", 0)
    project.commit({"kept.js": "$wanted", "edited.js": "", "other.js": "nothing"})
    project.write("edited.js", "$wanted")
    project.write("untracked.js", "$wanted")
    hits = search.search(open_repo(project.root), ["$wanted", "absent"])["$wanted"]
    assert list(hits.lines) == ["edited.js", "kept.js", "untracked.js"]


def test_narrowing_copes_with_a_very_long_name(project, monkeypatch):
    monkeypatch.setattr(disk, "_LARGE_TREE", 0)
    name = "long" * 1000
    project.commit({"whole.js": name, "part.js": name[:200]})
    assert list(search.search(open_repo(project.root), [name])[name].lines) == ["whole.js"]
