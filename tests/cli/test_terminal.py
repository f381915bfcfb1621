"""The moments at which a run needs its user, on a real pseudo-terminal."""

import re

import pytest
from support.model_server import ModelServer, Reply, Say
from support.programs import Programs
from support.scripted import (
    ANCHOR,
    MENDED,
    MENDED_PLAN,
    PLAN,
    STEP,
    ScriptedAgent,
    clean,
    deadlocked,
    edit,
    finding,
    fixed_once,
    question,
    review,
    revision,
    when,
)

CTRL_C, CTRL_D = "\x03", "\x04"
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@pytest.fixture
def reviewing(library, terminal):
    def start(rules, *args, **options):
        library.agent.play(*rules)
        return terminal(*library.review_args(*args), **options)

    return start


def newest(cli):
    return cli("status", "--format", "json").json


def asking(*questions):
    return [when("review", review(questions=questions), nth=1), when("revise", revision()), *clean()]


def test_each_lens_has_a_live_row_that_leaves_no_trace(reviewing):
    screen = reviewing([when("review", review(), lens="risk", sleep=60), *clean()], "--reviewers", "3")
    screen.see("correctness done").see("completeness done").see("risk running")
    assert re.search(r"risk +running +\d+s", screen.text)
    assert screen.press(CTRL_C).finish() == 130
    assert "running" not in screen.text and screen.text.endswith("VERDICT: INTERRUPTED")
    assert COLOUR.search(screen.raw) and screen.raw.rfind("\x1b[?25h") > screen.raw.rfind("\x1b[?25l")


def test_the_diff_comes_before_the_write_and_no_color_holds(library, reviewing):
    screen = reviewing(fixed_once(), env={"NO_COLOR": "1"})
    screen.see(f"-{ANCHOR} +{MENDED}").see("Write it?")
    assert library.plan.read_text() == PLAN
    assert (screen.type("y").finish(), library.plan.read_text()) == (0, MENDED_PLAN)
    assert screen.text.endswith("VERDICT: APPROVED") and not COLOUR.search(screen.raw)


def test_an_enter_pressed_while_waiting_does_not_agree_to_the_write(library, reviewing):
    screen = reviewing(fixed_once()).type().type()
    assert (screen.see("Write it?").type("no").finish(), library.plan.read_text()) == (1, PLAN)
    assert "planproof apply" in screen.text


def test_edit_by_edit(library, reviewing):
    screen = reviewing([when("revise", revision(edit(), edit(STEP, "Add three weeks."))), *fixed_once()])
    screen.see("Write its 2 edits").type("1").see("Type all, none or edit by edit").type("e")
    screen.see(f"+{MENDED}").see("1 of 2?").type("y").see("+Add three weeks.").see("2 of 2?").type("n")
    assert (screen.finish(), library.plan.read_text()) == (1, MENDED_PLAN)


def test_a_resumed_run_remembers_no_write(library, cli, terminal):
    library.agent.play(when("revise", exit=1), *fixed_once())
    assert cli(*library.review_args("--no-write")).code == 3
    library.agent.play(*fixed_once())
    assert (terminal("resume").finish(), library.plan.read_text()) == (1, PLAN)


def test_questions_take_the_recommendation_a_number_or_words(reviewing, cli):
    texts = ("May an overdue loan be renewed?", "Is a fine waived for children?", "Who signs \x1b[2J off?")
    screen = reviewing(asking(*map(question, texts)))
    screen.see("1) No, it must come back first (recommended)").see("[1]:").type()
    screen.see(texts[1]).see("[1]:").type("7").see("no option 7").see("[1]:").type("2")
    screen.see("Who signs").see("[1]:").type("The head librarian")
    assert screen.finish() == 0 and "\x1b[2J" not in screen.raw
    answers = [answered["answer"] for answered in newest(cli)["answered"]]
    assert answers == ["No, it must come back first", "Yes, after a fine", "The head librarian"]


@pytest.mark.parametrize(("key", "code"), [(CTRL_D, 4), (CTRL_C, 130)])
def test_a_question_can_be_left_for_later(reviewing, cli, key, code):
    screen = reviewing(asking(question()))
    assert screen.see("[1]:").press(key).finish() == code
    assert "--answer" in screen.text and newest(cli)["outcome"] == "needs_input"


def test_no_input_never_asks(reviewing):
    assert reviewing(asking(question()), "--no-input").finish() == 4


def test_a_shells_background_job_neither_asks_nor_redraws(reviewing):
    screen = reviewing(asking(question()), through=["/bin/sh", "-mc", '"$@" & wait $!', "sh"], env={"NO_COLOR": "1"})
    assert screen.finish() == 4
    assert "combined: done" in screen.text and "\x1b" not in screen.raw


def test_a_deadlock_is_shown_side_by_side_and_ruled_on(library, reviewing):
    screen = reviewing(deadlocked(), "--write").see("cannot agree. What now?").see("Choice")
    assert re.search(r"Reviewer +Planner", screen.text)
    assert re.search(r"Because +\S.*  The comparison is already", screen.text)
    library.agent.play(*fixed_once())
    screen.type("rule").see("Who is right?").see("Choice").type("other").see("Your ruling:").type("Test that day only")
    assert (screen.finish(), library.plan.read_text()) == (0, MENDED_PLAN)
    assert "Test that day only" in library.agent.requests("revise")[-1]["prompt"]


@pytest.mark.parametrize(
    ("choice", "code", "verdict"), [("accept", 0, "ACCEPTED"), ("4", 1, "ABANDONED"), ("", 4, "NEEDS_INPUT")]
)
def test_a_deadlock_can_be_ended_or_left(library, cli, terminal, choice, code, verdict):
    library.agent.play(*deadlocked())
    cli(*library.review_args())
    screen = terminal("resume").see("Choice [later]:").type("a").see("Type rule").see("Choice [later]:").type(choice)
    assert (screen.finish(), screen.text.splitlines()[-1]) == (code, f"VERDICT: {verdict}")


def test_rounds_can_be_added_at_the_cap(library, reviewing):
    screen = reviewing(deadlocked(), "--rounds", "2", "--write").see("The 2 rounds are used up").see("Choice")
    library.agent.play(*fixed_once())
    screen.type("more").see("How many more rounds?").type("0").see("from 1 to 100").see("[2]:").type("1")
    assert (screen.finish(), library.plan.read_text()) == (0, MENDED_PLAN)


def test_a_single_round_only_reports(reviewing):
    assert reviewing([when("review", review(finding()))], "--rounds", "1").finish() == 1


def test_a_failed_call_is_retried_and_then_given_to_another_agent(library, reviewing, tmp_path):
    other = ScriptedAgent(tmp_path / "other").play(when("revise", revision(edit())))
    screen = reviewing([when("revise", exit=1, raw="out of ink"), *fixed_once()], "--write")
    screen.see("out of ink").see("another agent for the planner").see("Choice").type("retry")
    screen.see("out of ink").see("Choice").type("switch").see("Agent:").type("nope").see("no agent 'nope'")
    assert (screen.see("Agent:").type(other.spec).finish(), library.plan.read_text()) == (0, MENDED_PLAN)
    assert [request["role"] for request in other.requests()] == ["revise"]
    assert len(library.agent.requests("review")) == 2


def test_a_missing_agent_is_replaced_in_every_role(library, terminal):
    library.agent.play(*fixed_once())
    screen = terminal("review", library.plan, "--agent", "codex", "--reviewers", "1", "--write")
    screen.see("codex is not installed").see("Choice").type("switch").see("Agent:").type(library.agent.spec)
    assert (screen.finish(), library.plan.read_text()) == (0, MENDED_PLAN)


def test_a_revision_that_did_not_pass_is_not_written_by_default(library, reviewing):
    screen = reviewing([when("review", review(R1="reasserted"), round=2), *fixed_once()], "--rounds", "2")
    screen.see("Choice [later]:").type().see("still has open findings").see("[no]:").type()
    assert (screen.finish(), library.plan.read_text()) == (1, PLAN)


def test_a_failed_call_can_abort(reviewing):
    assert reviewing([when("review", exit=1)]).see("Choice [abort]:").type().finish() == 3


@pytest.mark.parametrize(("choice", "code"), [("new", 0), ("stop", 1)])
def test_a_lost_conversation_offers_a_new_reviewer(library, terminal, choice, code):
    library.agent.play(*fixed_once())
    roles = ("--plan-with", library.agent.spec, "--review-with", "claude")
    with ModelServer() as model, Programs(model, "claude") as programs:

        def find_then_only_acknowledge(_request):
            if not library.agent.requests("revise"):
                return Reply(review(finding()))
            return Say("Understood, thank you.")

        model.play(find_then_only_acknowledge)
        screen = terminal("review", library.plan, *roles, "--preset", "adversarial", "--write", env=programs.env)
        screen.see("full re-read").see("Choice")
        model.play(Reply(review(R1="resolved")))
        assert screen.type(choice).finish() == code


def test_with_nothing_to_review_it_asks_for_a_path(library, project, terminal):
    project.git("mv", "docs/plans/renew.md", "docs/idea.md")
    project.commit()
    library.agent.play(*clean())
    screen = terminal("review", "--agent", library.agent.spec, "--reviewers", "1")
    screen.see("Path of a plan").type("nope.md").see("There is no nope.md").see("Path of a plan").type("docs/idea.md")
    assert screen.finish() == 0


def test_delete_confirms_and_report_opens_a_browser(library, project, cli, terminal):
    library.agent.play(*fixed_once())
    cli(*library.review_args())
    assert terminal("report", env={"BROWSER": "/bin/sh -c '> opened' %s"}).finish() == 0
    assert (project.root / "opened").exists()
    assert terminal("delete", "1").see("never applied").see("Delete 1 run?").type().finish() == 1
    assert terminal("delete", "1").see("Delete 1 run?").type("y").finish() == 0
    assert cli("list", "--format", "json").json["runs"] == []


def test_a_plan_that_is_edited_while_the_diff_is_shown_is_to_be_reviewed_again(library, terminal):
    library.agent.play(*fixed_once())
    screen = terminal(*library.review_args()).see("Write it?")
    library.plan.write_text(PLAN + "More.\n")
    assert screen.type("yes").finish() == 1
    assert "Next: planproof review" in screen.text and library.plan.read_text() == PLAN + "More.\n"
