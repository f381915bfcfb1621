"""The commands that the skills give, in the order in which they give them."""

import json

import pytest
from support.scripted import LOANS, MENDED_PLAN, PLAN, clean, edit, finding, review, revision, when

from planproof.errors import PlanproofError
from planproof.integrations.replies import hand_in


def follow(library, *args, stdin=""):
    env = {"PLANPROOF_REVIEW_WITH": library.agent.spec, "PLANPROOF_REVIEWERS": "1"}
    _, started = library.project.json(*args, "--background", stdin=stdin, env=env)
    return library.project.json("status", started["run"], "--wait", "--timeout", "100")[1]


def test_the_host_mends_a_plan_that_is_only_in_the_conversation(library):
    library.agent.play(when("review", review(finding()), round=1), when("review", review(R1="resolved")))
    result = follow(library, "review", "-", "--plan-with", "host", "--require", "No new table", stdin=PLAN)
    (task,) = result["tasks"]
    assert "No new table" in library.project.read(task["prompt_file"])
    library.project.write(task["reply_file"], json.dumps(revision(edit())))
    result = follow(library, "resume", result["run"])
    assert result["outcome"] == "approved"
    assert library.project.read(result["final_plans"][0]) == MENDED_PLAN


def test_the_host_mends_code_that_is_held_against_the_conversations_plan(library):
    library.agent.play(when("review", review(finding()), round=1), when("review", review(R1="resolved")))
    library.project.write("library/loans.py", LOANS + "RENEWALS = 1\n")
    result = follow(library, "review", "code", "--plan-with", "host", "--plan", "-", stdin=PLAN)
    assert (result["mode"], result["stop"]) == ("code-vs-plan", "needs_fix")
    library.project.write("library/loans.py", LOANS + "RENEWALS = 2\n")
    result = follow(library, "resume", result["run"], "--note", "Two renewals now")
    assert [each["status"] for each in result["findings"]] == ["resolved"]
    assert "Two renewals now" in library.agent.requests("review")[-1]["prompt"]


def test_the_host_drafts_in_plan_mode_and_no_file_is_written(library):
    library.agent.play(when("verify", {"claims": []}), *clean())
    result = follow(library, "plan", "Let readers renew", "--plan-with", "host", "--no-write")
    replies = {"clarify": {"questions": []}, "draft": {"markdown": PLAN}, "judge": {"markdown": MENDED_PLAN}}
    while result["outcome"] == "waiting":
        flags = [f"--reply={n}={json.dumps(replies[task['role']])}" for n, task in enumerate(result["tasks"], 1)]
        result = follow(library, "resume", result["run"], *flags)
    assert result["outcome"] == "approved"
    assert library.project.read(result["final_plans"][0]) == MENDED_PLAN
    assert library.project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(("replies", "said"), [({"1": "{}", "2": "{}"}, "no task '2'"), ({"1": " "}, "is empty")])
def test_a_misplaced_reply_writes_none(library, replies, said):
    _, result = library.project.json("review", "plan", "--agent", "host", "--reviewers", "1")
    with pytest.raises(PlanproofError, match=said):
        hand_in(None, replies, repo=library.root)
    assert not (library.root / result["tasks"][0]["reply_file"]).exists()
