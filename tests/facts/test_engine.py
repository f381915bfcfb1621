"""What holds for every kind of claim: families of plans, ticked work, ignoring, corrections."""

import pytest
from support.plans import facts_of, outcome, outcomes, refuted

from planproof.document import parse
from planproof.facts import apply_corrections, check_plans, read_plans
from planproof.repo import open_repo

CODE = "def refund(order):\n    amount = order.total - order.fees\n    return gateway.send(amount)\n"


@pytest.fixture
def shop(project):
    project.commit({"src/api/limits.py": "x = 1\n" * 30, "src/api/routes.py": "y = 2\n", "src/refunds.py": CODE})
    return project


def test_the_json_of_a_claim(shop):
    (claim,) = facts_of(shop, "# Plan\n\nSee `src/limits.py:20`.").claims
    assert claim.to_json() == {
        "line": 3,
        "text": "src/limits.py:20",
        "kind": "path",
        "verdict": "refuted",
        "severity": "error",
        "evidence": "no such file; the only limits.py is in src/api",
        "correction": "src/api/limits.py:20",
    }


@pytest.mark.parametrize(
    ("names", "together", "expected"),
    [
        (("specs/a/plan.md", "specs/a/tasks.md"), False, "planned"),
        (("specs/a/plan.md", "specs/b/tasks.md"), False, "error"),
        (("plans/quota.md", "plans/billing.md"), False, "error"),
        (("plans/quota.md", "plans/billing.md"), True, "planned"),
    ],
)
def test_only_parts_of_one_plan_share_what_they_create(shop, names, together, expected):
    documents = [parse("- Create: `src/quota.py`", names[0]), parse("- Modify: `src/quota.py`", names[1])]
    facts = check_plans(documents, open_repo(shop.root), together=together)
    assert [plan.path for plan in facts] == list(names)
    assert outcomes(facts[1]) == [("src/quota.py", expected)]


@pytest.mark.parametrize(("first", "second"), [("plan.md", "tasks.md"), ("step-1.md", "step-2.md")])
def test_a_part_that_is_checked_alone_still_knows_the_others(shop, first, second):
    shop.write(f"specs/quota/{first}", "- Create: `src/quota.py`")
    facts = facts_of(shop, "- Modify: `src/quota.py`\n- Modify: `src/clock.py`", name=f"specs/quota/{second}")
    assert outcomes(facts) == [("src/quota.py", "planned"), ("src/clock.py", "error")]


def test_ticked_work_is_not_refuted_for_being_done(shop):
    plan = """\
        ## Task 1: Limits
        - Create: `src/api/limits.py`
        - [x] write it
        - [x] Delete `src/api/old.py`
        ## Task 2: Routes
        - Create: `src/api/routes.py`
        - [ ] write it
        """
    facts = facts_of(shop, plan)
    assert [(outcome(claim), claim.done) for claim in facts.claims] == [
        ("confirmed", True),
        ("confirmed", True),
        ("error", False),
    ]
    assert not facts.looks_implemented


def test_a_plan_whose_files_exist_looks_implemented(shop):
    plan = "- Create: `src/api/limits.py`\n- Create: `src/api/routes.py`\n- Delete: `src/api/old.py`\n"
    facts = facts_of(shop, plan)
    assert facts.looks_implemented
    assert refuted(facts) == []
    assert "2 of the 2 files" in facts.notes[0]
    assert "--at" in facts.notes[0]


def test_a_built_plans_commands_must_still_run(shop):
    shop.commit({"Makefile": "test:\n\ttrue\n"})
    facts = facts_of(shop, "- Create: `src/api/limits.py`\n- Create: `src/api/routes.py`\n\nRun `make docs`.")
    assert facts.looks_implemented
    assert [outcome(claim) for claim in facts.claims if claim.kind == "command"] == ["warning"]


def test_one_file_looks_implemented_only_if_it_holds_the_plans_code(shop):
    plan = "- Create: `src/refunds.py`\n\n```python\n{}```\n"
    assert facts_of(shop, plan.format(CODE)).looks_implemented
    assert not facts_of(shop, plan.format(CODE.replace("order", "basket"))).looks_implemented


def test_an_ignore_comment_covers_one_line(shop):
    plan = """\
        - Modify: `src/one.py` <!-- planproof: ignore -->
        - Modify: `src/two.py`

        <!-- planproof: ignore -->

        - Modify: `src/three.py`
        - Modify: `src/four.py`, which `<!-- planproof: ignore -->` would silence
        """
    facts = facts_of(shop, plan)
    assert [claim.text for claim in refuted(facts)] == ["src/two.py", "src/four.py"]
    assert facts.notes == ("Ignored 2 refuted claims.",)


@pytest.mark.parametrize("pattern", ["src/gen/client.py", "src/gen", "src/gen/", "src/gen/**", "*/client.py"])
def test_ignore_patterns(shop, pattern):
    facts = facts_of(shop, "- Modify: `src/gen/client.py:10`\n- Modify: `src/general.py`", ignore=[pattern])
    assert [claim.text for claim in refuted(facts)] == ["src/general.py"]


def test_only_sure_corrections_are_applied(shop):
    text = "# 计划\r\n\r\n- Modify: `src/limits.py:3`  \r\n- Modify: `src/api/route.py`\r\n"
    document = parse(text, "plan.md")
    (facts,) = check_plans([document], open_repo(shop.root))
    assert [claim.correction for claim in facts.claims] == ["src/api/limits.py:3", "src/api/routes.py"]
    assert apply_corrections(document, facts.claims) == text.replace("src/limits.py", "src/api/limits.py")


def test_a_path_that_may_be_new_is_never_corrected_unasked(shop):
    (claim,) = refuted(facts_of(shop, "Implement the counter in `src/api/core/limits.py`."))
    assert (claim.severity, claim.correction, claim.sure) == ("warning", "src/api/limits.py", False)


def test_sentences_know_their_step_and_what_introduces_them(shop):
    plan = "# Plan\n\nIntro, e.g. this. Use `a. B` here.\n\n## Phase 1: Limits\n\nFiles:\n\n- first\n  - second\n"
    (context,) = read_plans([parse(plan, "plan.md")], open_repo(shop.root))
    assert [(it.text, it.line, it.step.number, it.lead and it.lead.text) for it in context.sentences] == [
        ("Plan", 1, 0, None),
        ("Intro, e.g. this.", 3, 0, None),
        ("Use `a. B` here.", 3, 0, None),
        ("Phase 1: Limits", 5, 1, None),
        ("Files:", 7, 1, None),
        ("first", 9, 1, "Files:"),
        ("second", 10, 1, "first"),
    ]


def test_a_plan_for_another_repository_says_so(shop):
    plan = "- Modify: `app/models/user.rb`\n- Modify: `app/models/team.rb`\n- Modify: `config/routes.rb`\n"
    assert "--repo" in facts_of(shop, plan).notes[0]
    assert facts_of(shop, plan + "- Modify: `src/refunds.py`\n").notes == ()
