"""Driving and managing runs with no terminal."""

import json
import shlex
import signal
import subprocess

import pytest
from support.project import PLANPROOF
from support.scripted import (
    MENDED,
    MENDED_PLAN,
    PLAN,
    PLAN_NAME,
    STEP,
    clean,
    deadlocked,
    edit,
    finding,
    fixed_once,
    question,
    review,
    revision,
    statuses,
    when,
)

JSON = ("--format", "json")


@pytest.fixture
def reviewed(library, cli):
    def run(rules, *args):
        library.agent.play(*rules)
        return cli(*library.review_args(*args))

    return run


def test_results_go_to_stdout_and_plain_progress_to_stderr(reviewed):
    ran = reviewed(fixed_once(), "--write")
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "VERDICT: APPROVED")
    assert PLAN_NAME in ran.err and "combined: done" in ran.err and "VERDICT" not in ran.err
    assert "\x1b" not in ran.out + ran.err


def test_quiet_shows_no_progress(reviewed):
    ran = reviewed(clean(), "--quiet")
    assert (ran.code, ran.err) == (0, "")


def test_every_format(reviewed, cli):
    title = finding()["title"]
    ran = reviewed([when("review", review(finding()))], "--rounds", "1", "--format", "sarif")
    assert (ran.code, len(ran.json["runs"][0]["results"])) == (1, 1)
    assert cli("status", "--format", "github").out.startswith("::error ")
    assert title in cli("status", "--format", "markdown").out
    lines = [json.loads(line) for line in cli("status", "--format", "review-loop").out.splitlines()]
    assert lines[0]["blockingIssues"][0]["title"] == title and "finalVerdict" in lines[-1]


def test_a_plan_on_standard_input(library, cli):
    library.agent.play(*clean())
    ran = cli("review", "-", "--agent", library.agent.spec, "--reviewers", "1", *JSON, stdin=MENDED_PLAN)
    assert (ran.code, ran.json["outcome"]) == (0, "approved")
    assert MENDED in library.agent.requests("review")[0]["prompt"]


def test_nothing_to_review_is_wrong_usage(cli):
    ran = cli("review")
    assert (ran.code, ran.out) == (2, "")


def test_a_request_on_standard_input_is_planned(library, project, cli):
    library.agent.play(when("draft", {"markdown": PLAN}), when("verify", {"claims": []}), *clean())
    flags = ("--no-clarify", "--planners", "1", "--out", "new.md", "--agent", library.agent.spec)
    assert cli("plan", "-", *flags, stdin="renew a loan by phone").code == 0
    assert "renew a loan by phone" in library.agent.requests("draft")[0]["prompt"]
    assert project.read("new.md") == PLAN


def test_a_question_stops_the_run_until_a_flag_answers_it(library, reviewed, cli):
    ran = reviewed([when("review", review(questions=[question()]), nth=1), when("revise", revision()), *clean()])
    assert ran.code == 4 and "--answer" in ran.out
    assert (cli("status").code, cli("status", "--wait").code) == (0, 4)
    assert cli("resume", "--answer", "q1=only if a = b", *JSON).json["answered"][0]["answer"] == "only if a = b"


def test_a_deadlock_is_ruled_on_by_a_flag(reviewed, cli):
    assert reviewed(deadlocked()).code == 4
    assert statuses(cli("resume", "--rule", "R1=planner", *JSON).json)["R1"] != "open"


def test_the_host_can_reply_in_an_argument(library, cli):
    assert cli("review", library.plan, "--agent", "host", "--reviewers", "1").code == 5
    result = cli("resume", "--reply", f"1={json.dumps(review())}", "--self-reviewed", *JSON).json
    assert (result["outcome"], result["independent"]) == ("approved", False)


def test_edits_are_previewed_applied_in_part_and_undone(library, reviewed, cli):
    edits = revision(edit(), edit(STEP, "Add LOAN_DAYS to the due date."))
    ran = reviewed([when("revise", edits), *fixed_once()])
    assert ran.code == 1 and "planproof apply" in ran.out
    preview = cli("apply", "--dry-run").out
    assert "Edit 1:" in preview and "Edit 2:" in preview and library.plan.read_text() == PLAN
    assert cli("apply", "--only", "9").code == cli("apply", "--only", "9", "--dry-run").code == 2
    assert "1 of the 2 edits" in cli("apply", "--only", "1").out
    assert library.plan.read_text() == MENDED_PLAN
    assert "Wrote the revision" in cli("apply").out and "already" in cli("apply").out
    assert cli("apply", "--dry-run").code == 2
    assert (cli("undo").code, library.plan.read_text()) == (0, PLAN)


def test_a_finding_is_dismissed(reviewed, cli):
    reviewed([when("review", review(finding()))], "--rounds", "1")
    ran = cli("dismiss", "r1", "--reason", "The desk handles that day.", *JSON)
    assert (ran.code, statuses(ran.json)) == (0, {"R1": "dismissed"})


def test_a_budget_that_cannot_count_says_so(reviewed):
    assert "did not count 1 call of unknown cost" in reviewed(clean(), "--max-cost", "1").out
    assert "did not count" not in reviewed(clean(), "--again").out


def test_a_revision_that_another_run_wrote_counts_as_applied(reviewed, cli):
    reviewed(fixed_once())
    reviewed(fixed_once(), "--again", "--write")
    assert "not applied" not in cli("list").out
    cli("undo")
    assert cli("list").out.count("not applied") == 2
    cli("apply", "2")
    assert "not applied" not in cli("list").out


def test_runs_are_listed_and_deleted(reviewed, cli):
    assert "No runs yet" in cli("list").out
    first, second = (reviewed(rules, *JSON).json["run"] for rules in ([when("review", exit=1)], fixed_once()))
    assert [(run["number"], run["run"]) for run in cli("list", *JSON).json["runs"]] == [(1, second), (2, first)]
    assert [run["run"] for run in cli("list", "--outcome", "failed", *JSON).json["runs"]] == [first]
    assert "failed" not in cli("list", "-n", "1").out
    refused = cli("delete", "--all")
    assert refused.code == 2 and "--yes" in refused.err and "never applied" in refused.err
    assert cli("delete", "--outcome", "failed", "--yes", *JSON).json["deleted"] == [first]
    assert "never applied" in cli("delete", "1", "--yes").err
    assert cli("list", *JSON).json["runs"] == []


def test_a_report_is_named_copied_or_printed(library, project, reviewed, cli):
    run = reviewed(fixed_once(), *JSON).json["run"]
    opener = {"BROWSER": "/bin/sh -c '> opened' %s"}
    assert "<html" in (project.root / cli("report", env=opener).out.strip()).read_text()
    assert not (project.root / "opened").exists()
    assert cli("report", "--out", "docs").out == f"docs/{run}.html\n"
    assert finding()["title"] in project.read(f"docs/{run}.html")
    assert "<html" not in cli("report", run, "--format", "markdown").out
    assert (cli("report", "--out", PLAN_NAME).code, library.plan.read_text()) == (2, PLAN)
    assert "Let readers renew a loan" in (project.root / cli("report", "--all").out.strip()).read_text()


def test_a_background_run_is_named_and_waited_for(library, project, cli):
    library.agent.play(when("review", review(), sleep=3))
    started = project.run(*library.review_args("--background"))
    run = started.stdout.strip()
    assert started.returncode == 0
    assert cli("status", run, "--timeout", "0").code == 6
    ended = cli("status", run, "--wait", *JSON)
    assert (ended.code, ended.json["outcome"]) == (0, "approved")


def test_an_interrupt_prints_the_result_and_exits_130(library, project, cli):
    library.agent.play(when("review", review(), nth=1, sleep=60), *clean())
    command = [*PLANPROOF, *library.review_args(*JSON)]
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.PIPE) as process:
        library.agent.wait_for("review")
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=50)
    assert (process.returncode, json.loads(out)["outcome"]) == (130, "interrupted")
    assert cli("resume").code == 0


def test_the_command_that_is_offered_for_an_unsupported_finding_works(reviewed, cli):
    invented = finding(evidence=[{"path": "library/loans.py", "quote": "return never_written()"}])
    (offered,) = reviewed([when("review", review(invented))], *JSON).json["next"]
    assert cli(*shlex.split(offered)[1:], *JSON).json["outcome"] == "approved"


def test_apply_takes_the_newest_revision_that_can_be_written(library, reviewed, cli):
    reviewed(fixed_once())
    sound = reviewed(fixed_once(), "--again", *JSON).json["run"]
    assert reviewed([*fixed_once()[:2], when("review", exit=1)], "--again").code == 3
    assert sound in cli("apply").out and library.plan.read_text() == MENDED_PLAN


@pytest.mark.parametrize(
    ("rules", "word"),
    [
        ([when("review", review(questions=[question()]), round=1), *clean()], ("--answer", "Q1=1")),
        (deadlocked(), ("--rule", "R1=planner")),
    ],
)
def test_an_answer_or_a_ruling_finds_the_run_that_waits_for_it(library, reviewed, cli, rules, word):
    waiting = reviewed(rules, *JSON).json["run"]
    assert cli("review", library.project.write("other.md", PLAN), "--agent", "cmd:no-such-program").code == 3
    ran = cli("resume", *word, *JSON)
    assert (ran.json["run"], ran.json["outcome"]) == (waiting, "approved")


def test_resume_names_its_run_and_an_edited_plan_before_it_spends(library, reviewed, cli):
    name = reviewed([when("review", exit=1)], *JSON).json["run"]
    library.plan.write_text(PLAN + "More.\n")
    library.agent.play(*clean())
    said = " ".join(cli("resume").err.split())
    assert said.index(f"Resuming {name}") < said.index(f"{PLAN_NAME} has changed") < said.index("Round 1")


def test_a_mistyped_side_is_not_taken_for_a_ruling(library, reviewed, cli):
    reviewed(deadlocked())
    ran = cli("resume", "--rule", "R1=planer")
    assert (ran.code, len(library.agent.requests())) == (2, 5) and "R1=planner" in ran.err


def test_accepting_what_no_reviewer_saw_says_so(reviewed, cli):
    reviewed([when("review", exit=1)])
    assert "No reviewer has seen it" in cli("resume", "--accept", *JSON).json["message"]


@pytest.mark.parametrize(
    ("flags", "name"),
    [((), "docs/plans/renew-2.md"), (("--out", "docs"), "docs/renew.md"), (("--out", "new/"), "new/renew.md")],
)
def test_a_draft_goes_where_it_was_announced_to_and_can_be_previewed(library, cli, flags, name):
    library.agent.play(when("draft", {"markdown": PLAN}), *clean())
    ran = cli(
        "plan",
        "Renew",
        "--agent",
        library.agent.spec,
        "--preset",
        "standard",
        "--planners",
        "1",
        "--no-clarify",
        "--no-write",
        *flags,
    )
    assert f"Target: {name} " in ran.err and STEP in cli("apply", "--dry-run").out
    assert (cli("apply").code, library.project.read(name)) == (0, PLAN)
