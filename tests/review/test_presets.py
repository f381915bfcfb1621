import json

import pytest
from support.desk import ending, in_plan, statuses
from support.scripted import (
    ANCHOR,
    CODE,
    MENDED,
    MENDED_PLAN,
    PLAN,
    PLAN_NAME,
    STEP,
    ScriptedAgent,
    clean,
    edit,
    finding,
    fixed_once,
    review,
    revision,
    when,
)

from planproof import PlanproofError, resume
from planproof.api.managing import undo
from planproof.api.presets import list_presets

FOUND, MENDS, CONFIRMED = fixed_once()
NIT = finding("The step is vague", "nit", [in_plan(STEP)])
IDEA = finding("Send a reminder too", "suggestion", [in_plan(STEP)])
TEAM = ["architecture", "completeness", "testability", "risk", "conventions"]


def verdict(stands, evidence=(), id="R1"):
    return {"verdicts": [{"id": id, "stands": stands, "reason": "I looked.", "evidence": [*evidence]}]}


@pytest.mark.parametrize(
    ("settings", "lenses"),
    [
        ({"high_risk": False}, ["combined"]),
        ({"high_risk": True}, ["correctness", "completeness", "risk"]),
        ({"reviewers": 4}, ["correctness", "completeness", "risk", "correctness"]),
        ({"preset": "team"}, TEAM),
        ({"preset": "team", "ui": True}, [*TEAM, "ux", "accessibility"]),
        ({"preset": "adversarial"}, ["adversarial"]),
        ({"lens": ["ux"]}, ["ux"]),
    ],
)
def test_the_panel(desk, settings, lenses):
    desk.play(*clean())
    assert desk.review(**settings).lenses == lenses
    assert sorted(request["lens"] for request in desk.requests()) == sorted(lenses)


def test_high_risk_is_found_and_its_reason_told_before_a_call(desk):
    desk.project.write(
        PLAN_NAME, "# Charge late fees by credit card\n\n## Goal\nTake payments and issue refunds through Stripe.\n"
    )
    desk.play(*clean())
    told = []
    result = desk.review(preset="standard", on_event=told.append)
    assert len(result.lenses) == 3
    assert f"High risk: {result.high_risk}" in told[0].lines
    assert any("at most 11 calls" in line for line in told[0].lines)


def test_a_repository_adds_its_own_lens(desk):
    desk.project.commit({".planproof-lenses/fines.md": "Are fines fair?\n\n- Children pay none.\n"})
    desk.play(*clean())
    assert desk.review(high_risk=False).lenses == ["combined", "fines"]
    assert "Children pay none." in desk.prompt("review", lens="fines")


def test_a_users_preset_mixes_the_settings(desk, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "team"\nfresh-review = "always"\nwrite = false\n')
    desk.play(*clean())
    result = desk.review(preset=tmp_path / "mine.toml")
    assert (result.preset, result.outcome, desk.plan.read_text()) == ("mine", "approved", PLAN)
    assert [request["lens"] for request in desk.requests()][5:] == ["fresh"]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('agent = "cmd:touch x"', "names a command"),
        ("fix = true", "may not"),
        ("colour = 1", "no setting"),
        ('gates = ["nit"]', "always gate"),
        ('lenses = ["nope"]', "no lens"),
        ("rounds = ", "TOML"),
        ("", "is empty"),
    ],
)
def test_a_bad_or_overreaching_preset_of_the_repository_is_refused(desk, toml, cause):
    desk.project.write("ours.toml", toml)
    with pytest.raises(PlanproofError, match=cause):
        desk.review(preset="ours.toml")


def test_presets_say_what_they_cost(desk):
    costs = {each["name"]: (each["least_calls"], each["most_calls"]) for each in list_presets()}
    assert costs["standard"] == (1, 11)
    assert {name: least for name, (least, _) in costs.items()} == {
        "standard": 1,
        "team": 5,
        "converge": 1,
        "adversarial": 1,
        "cross": 1,
        "harden": 3,
    }


class TestTeam:
    def play(self, desk, challenge):
        desk.play(
            when("review", review(finding()), lens="architecture", round=1),
            when("challenge", challenge),
            MENDS,
            CONFIRMED,
        )

    def test_edits_go_in_place_with_one_block_and_a_report(self, desk):
        self.play(desk, verdict(True))
        result = desk.review(preset="team")
        assert (ending(result), result.written) == (("unverified", "round_cap", 1), True)
        assert "1 edit applied, not yet re-reviewed" in result.message
        assert desk.requests("challenge")[0]["lens"] != "architecture"
        desk.play(CONFIRMED)
        assert desk.review(preset="team").exit_code == 0
        assert desk.plan.read_text().startswith(MENDED_PLAN) and desk.plan.read_text().count("Team Review (") == 1
        assert desk.review(preset="team").remembered
        undo(), undo()
        assert (desk.plan.read_text(), desk.project.git("status", "--porcelain")) == (PLAN, "")

    def test_what_the_user_wrote_in_the_block_survives_the_next_review(self, desk):
        desk.play(*clean())
        desk.review(preset="team")
        desk.plan.write_text(mine := desk.plan.read_text().replace("- None.", "- Ask the desk first.", 1))
        assert desk.review(preset="team").exit_code == desk.review(preset="team", again=True).exit_code == 0
        assert desk.plan.read_text().startswith(mine) and desk.plan.read_text().count("Team Review (") == 2

    def test_a_second_round_confirms(self, desk):
        self.play(desk, verdict(True))
        assert desk.review(preset="team", rounds=2).exit_code == 0

    @pytest.mark.parametrize(
        ("evidence", "status"), [([CODE], "withdrawn"), ([], "open"), ([{**CODE, "quote": "invented line"}], "open")]
    )
    def test_a_finding_falls_only_to_verified_evidence(self, desk, evidence, status):
        self.play(desk, verdict(False, evidence))
        assert statuses(desk.review(preset="team")) == {"R1": status}

    def test_rounds_whose_findings_all_fall_are_clean(self, desk):
        titles = ["Renewals never end", "The fine is skipped", "Holds are ignored"]
        found = [when("review", review(finding(title)), lens="risk", round=n) for n, title in enumerate(titles, 1)]
        fall = [when("challenge", verdict(False, [CODE], f"R{n}"), round=n) for n in (1, 2, 3)]
        desk.play(*found, *fall, *clean())
        result = desk.review(preset="team", stop_after_clean=2)
        assert (result.outcome, result.rounds) == ("approved", 2)

    def test_a_users_own_file_is_not_taken_for_the_report(self, desk):
        mine = desk.project.write("docs/plans/renew-review.html", "mine")
        desk.play(*clean())
        desk.review(preset="team")
        assert mine.read_text() == "mine"

    def test_a_page_that_names_its_source_has_that_reviewed(self, desk):
        page = '<meta name="plan-md" content="renew.md"><main><h1>Renew</h1></main>'
        desk.project.write("docs/plans/renew.html", page)
        self.play(desk, verdict(True))
        result = desk.review("docs/plans/renew.html", preset="team")
        assert (result.targets, desk.project.read("docs/plans/renew.html")) == ([PLAN_NAME], page)
        assert any("instead" in note for note in result.notes)


class TestConverge:
    def test_a_nit_gates_until_it_is_turned_down_twice(self, desk):
        desk.play(
            when("review", review(NIT), round=1),
            when("revise", revision(R1="rejected")),
            when("review", review(R1="reasserted")),
        )
        result = desk.review(preset="converge")
        assert (result.outcome, statuses(result), len(desk.requests("revise"))) == ("approved", {"R1": "recorded"}, 2)

    @pytest.mark.parametrize(
        ("answer", "status", "reviews"),
        [(revision(S1="recorded"), "recorded", 1), (revision(edit(fixes=["S1"])), "resolved", 2)],
    )
    def test_a_suggestion_gets_a_decision_and_its_edit_a_review(self, desk, answer, status, reviews):
        desk.play(when("review", review(IDEA), round=1), when("revise", answer), *clean())
        result = desk.review(preset="converge")
        assert (result.outcome, statuses(result), len(desk.requests("review"))) == ("approved", {"S1": status}, reviews)

    def test_a_suggestion_is_decided_at_the_cap_too(self, desk):
        desk.play(when("review", review(finding(), IDEA)), when("revise", revision(S1="rejected")))
        result = desk.review(preset="converge", rounds=1)
        assert (result.outcome, statuses(result)) == ("revise", {"R1": "open", "S1": "recorded"})

    def test_a_bad_edit_for_a_suggestion_does_not_stand_in_the_way(self, desk):
        desk.play(when("review", review(IDEA)), when("revise", revision(edit("Words that it lacks", fixes=["S1"]))))
        result = desk.review(preset="converge")
        assert (ending(result), statuses(result)) == (("approved", "clean", 0), {"S1": "recorded"})
        assert result.findings[0].history[-1].action == "accepted" and "No edit was made for S1" in result.notes[0]

    def test_only_high_risk_gets_a_cold_read_that_knows_no_debate(self, desk):
        desk.play(when("review", review(), lens="fresh"), *fixed_once())
        desk.review(preset="converge", high_risk=False)
        assert not desk.requests("review", lens="fresh")
        desk.review(preset="converge", high_risk=True)
        cold = desk.prompt("review", lens="fresh")
        assert (MENDED in cold, ANCHOR in cold, "R1" in cold) == (True, False, False)

    def test_a_serious_cold_finding_restarts_the_loop(self, desk):
        desk.play(when("review", review(finding()), lens="fresh"), when("review", review(), round=1), MENDS, CONFIRMED)
        result = desk.review(preset="converge", high_risk=True)
        assert (result.outcome, result.rounds, statuses(result)) == ("approved", 2, {"R1": "resolved"})

    def test_a_cold_finding_against_a_settled_point_goes_to_the_user(self, desk):
        desk.play(
            when("review", review(finding()), lens="fresh"),
            FOUND,
            when("revise", revision(R1="rejected")),
            when("review", review(R1="withdrawn")),
        )
        assert ending(desk.review(preset="converge", high_risk=True)) == ("needs_input", "deadlock", 4)

    def test_a_cold_nit_gets_a_decision_and_no_more(self, desk):
        desk.play(when("review", review(NIT), lens="fresh"), when("revise", revision(R1="recorded")), *clean())
        assert desk.review(preset="converge", high_risk=True).outcome == "approved"
        assert desk.calls() == [("review", 1), ("review", 1), ("revise", 1)]

    def test_a_lost_cold_read_is_no_approval(self, desk):
        desk.play(when("review", lens="fresh", exit=1), *clean())
        assert desk.review(preset="converge", high_risk=True).outcome == "unverified"
        desk.play(*clean())
        assert resume().outcome == "approved"


class TestCross:
    @pytest.fixture
    def sides(self, desk, tmp_path):
        self.other = ScriptedAgent(tmp_path / "other").play(FOUND, CONFIRMED)
        desk.play(MENDS, when("baseline", {"markdown": "A lending library in Python."}))
        return {"preset": "cross", "agent": None, "plan_with": desk.agent.spec, "review_with": [self.other.spec]}

    def test_one_vendor_is_a_hard_stop(self, desk):
        result = desk.review(preset="cross")
        assert (result.outcome, "two vendors" in result.message, desk.requests()) == ("failed", True, [])

    def test_swap_turns_the_sides_round(self, desk, sides):
        result = desk.review(**sides, swap=True)
        assert (result.planner, result.reviewers) == (self.other.spec, [desk.agent.spec])

    def test_the_baseline_is_asked_for_once_and_again_when_stale(self, desk, sides):
        assert (desk.review(**sides).stop, desk.requests()) == ("question", [])
        assert resume(answers={"Q1": "yes"}).outcome == "approved"
        assert desk.review(**sides, again=True).outcome == "approved"
        assert len(desk.requests("baseline")) == 1
        assert all("A lending library in Python." in request["prompt"] for request in self.other.requests())
        desk.project.commit({f"new/{number}.py": "x = 1\n" for number in range(9)})
        assert "stale" in desk.review(**sides, again=True).questions[0].question
        assert (resume(rescan=True).outcome, len(desk.requests("baseline"))) == ("approved", 2)

    def test_a_light_baseline_needs_no_model(self, desk, sides):
        assert desk.review(**sides, baseline=False).outcome == "approved"
        assert not desk.requests("baseline")
        assert all(text in self.other.requests()[0]["prompt"] for text in ("library/ (1 files)", "`strengths`"))

    def test_later_rounds_get_only_the_disputed_sections(self, desk, sides):
        self.other.play(
            when("review", review(finding(evidence=[in_plan(ANCHOR)])), round=1),
            when("review", review(R1="reasserted")),
        )
        result = desk.review(**sides, baseline=False, rounds=2)
        prompt = self.other.requests(round=2)[0]["prompt"]
        assert (MENDED in prompt, STEP in prompt, "## Steps [agreed" in prompt) == (True, False, True)
        whole = prompt.split("The whole plan: ")[1].split()[0]
        assert (desk.root / whole).read_text() == MENDED_PLAN
        assert [each.title for each in result.sections if each.state == "disputed"] == ["Testing"]

    @pytest.mark.parametrize(("fixes", "outcome"), [([], "revise"), (["R1"], "approved")])
    def test_an_edit_to_an_agreed_section_must_name_its_finding(self, desk, sides, fixes, outcome):
        self.other.play(when("review", review(finding(evidence=[in_plan(ANCHOR)])), round=1), CONFIRMED)
        desk.play(when("revise", revision(edit(), edit(STEP, "Add three weeks.", fixes=fixes))))
        assert desk.review(**sides, baseline=False).outcome == outcome

    def test_a_plan_is_drafted_by_one_planner_with_no_questions(self, desk, sides):
        self.other.play(*clean())
        desk.play(when("draft", {"markdown": PLAN}))
        assert (desk.draft(**sides, baseline=False).exit_code, desk.calls()) == (0, [("draft", 1)])


def test_a_preset_changes_settings_and_no_code_knows_its_name(desk, tmp_path):
    desk.play(*fixed_once())
    built_in = next(each for each in list_presets() if each["name"] == "converge")["settings"]
    (tmp_path / "copy.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in built_in.items()))
    one, other = (desk.review(preset=preset, high_risk=True) for preset in ("converge", tmp_path / "copy.toml"))
    assert (ending(one), statuses(one), one.usage.calls) == (ending(other), statuses(other), other.usage.calls)
