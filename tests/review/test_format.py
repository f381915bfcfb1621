"""A finished run of format 1, which every later release must open whole. Its files never change."""

import json
import shutil
from pathlib import Path

KEPT = Path(__file__).with_name("format-1")
OF_THIS_PLACE = {"exit_code", "message", "next", "notes", "created", "updated"}  # a copied run approves nothing


def holds_all_of(found, expected):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        return all(key in found and holds_all_of(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds_all_of, found, expected))
    return found == expected


def test_a_run_of_format_1_opens_whole(project):
    expected = json.loads((KEPT / "result.json").read_text("utf-8"))
    journal = project.root / expected["folder"] / "journal.jsonl"
    journal.parent.mkdir(parents=True)
    shutil.copy(KEPT / "journal.jsonl", journal)
    found = project.json("status")[1]
    assert [key for key in expected.keys() - OF_THIS_PLACE if not holds_all_of(found[key], expected[key])] == []
    assert expected["run"] in project.run("list").stdout
    assert project.run("report", "--out", "report.html").returncode == 0
    assert "Give each refund a key of its own" in project.read("report.html")
    assert journal.read_bytes() == (KEPT / "journal.jsonl").read_bytes()
