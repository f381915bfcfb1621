import json

import pytest

from planproof.document import parse
from planproof.errors import PlanproofError
from planproof.facts.delivery import hold_against
from planproof.facts.since import broken_since
from planproof.repo import open_repo
from planproof.repo.changes import list_changes

CODE = {
    "app/cart.py": "class Cart:\n    def total(self):\n        return 0\n\n\ndef old_total():\n    return 0\n",
    "app/legacy.py": "KEEP = False\n",
    "app/mail.py": "SENDER = 'shop'\n",
    "Makefile": "test:\n\ttrue\n",
}
PLAN = """# Discounts

See `app/mail.py` for the style.

## Task 1: Rules

- Create: `app/discounts.py`
- Test: `tests/test_discounts.py`
- [x] Add `best_discount(cart)`.

## Task 2: Cart

- Modify: `cart.py`
- Delete: `app/legacy.py`
- [ ] Add `Cart.discounted()`. Remove `old_total()`.

## Task 3: Tell the team
"""
WORK = {
    "app/discounts.py": "def best_discount(cart):\n    return 0\n",
    "tests/test_discounts.py": "from app.discounts import best_discount\n",
    "app/cart.py": "class Cart:\n    def total(self):\n        return 0\n\n    def discounted(self): ...\n",
}


def held(project, work, plan=PLAN):
    for name, text in {**work, "plan.md": plan}.items():
        project.write(name, text)
    after = open_repo(project.root)
    before = open_repo(project.root, "HEAD") if after.head() else None
    return hold_against([parse(plan, "plan.md")], before, after, list_changes(after))


def test_finished_work_keeps_every_promise(project):
    project.commit(CODE)
    (project.root / "app/legacy.py").unlink()
    delivery = held(project, WORK)
    assert [(step.title, step.state, len(step.promises)) for step in delivery.steps] == [
        ("Task 1: Rules", "done", 3),
        ("Task 2: Cart", "done", 4),
        ("Task 3: Tell the team", "unknown", 0),
    ]
    assert (delivery.missing, delivery.unplanned) == ((), ())
    assert json.loads(json.dumps(delivery.to_json()))["steps"][0]["state"] == "done"


def test_no_work_keeps_none_and_a_tick_shows_as_empty(project):
    project.commit(CODE)
    delivery = held(project, {})
    assert len(delivery.missing) == 7
    assert [step.empty_tick for step in delivery.steps] == [True, False, False]


def test_a_name_that_only_a_test_uses_is_not_delivered(project):
    project.commit(CODE)
    delivery = held(project, {**WORK, "app/discounts.py": "RULES = []\n"})
    assert [it.name for it in delivery.missing] == ["best_discount", "app/legacy.py"]
    assert delivery.steps[0].state == "partial"


def test_changes_that_the_plan_never_mentions(project):
    project.commit(CODE)
    delivery = held(project, {"app/mail.py": "x = 1\n", "app/extra.py": "x = 1\n", "go.sum": "x\n"})
    assert delivery.unplanned == ("app/extra.py",)


def test_sample_code_and_hedged_files_are_no_firm_promises(project):
    project.commit(CODE)
    plan = "# P\n\n## Task 1\n\n- Modify: `app/mail.py` (if needed)\n\n```python\ndef send_later(): ...\n```\n"
    delivery = held(project, {}, plan)
    assert [(it.name, it.delivered) for it in delivery.steps[0].promises] == [
        ("app/mail.py", False),
        ("send_later", False),
    ]
    assert delivery.missing == ()


def test_a_file_label_in_a_step_is_a_firm_promise(project):
    project.commit(CODE)
    delivery = held(project, {}, "# P\n\n**File**: `app/cart.py`\n\n## Phase 1\n\n**File**: `app/mail.py`\n")
    assert [it.name for it in delivery.missing] == ["app/mail.py"]


def test_before_a_first_commit(project):
    delivery = held(project, {"app/a.py": "x = 1\n"}, "# P\n\n- Create: `app/a.py`\n- Create: `app/b.py`\n")
    assert [it.name for it in delivery.missing] == ["app/b.py"]


def test_since_names_the_commit_that_broke_each_claim(project):
    start = project.commit(CODE)
    project.commit({"notes.txt": "x"})
    project.commit({"Makefile": "check:\n\ttrue\n"}, "Rename the target")
    project.git("mv", "app/cart.py", "app/basket.py")
    project.commit(message="Rename the cart")
    project.commit({"notes.txt": "y"})
    (project.root / "app/mail.py").unlink()
    plan = "- Modify: `app/cart.py`\n- Modify: `app/mail.py`\n- Modify: `app/never.py`\n- Modify: `app/legacy.py`\n"

    broken = broken_since([parse(plan + "\nRun `make test`.", "plan.md")], open_repo(project.root), start)

    assert [(it.claim.text, it.commit and it.commit.subject) for it in broken] == [
        ("app/cart.py", "Rename the cart"),
        ("app/mail.py", None),
        ("make test", "Rename the target"),
    ]
    assert broken[0].to_json()["commit"]["subject"] == "Rename the cart"


def test_since_refutes_a_loosely_cited_file_that_was_there(project):
    start = project.commit({**CODE, "settings.yaml": "a: 1\n"})
    project.git("rm", "-q", "settings.yaml")
    project.commit(message="Drop the settings")
    [broken] = broken_since([parse("The limit is in `settings.yaml`.", "plan.md")], open_repo(project.root), start)
    assert (broken.claim.verdict, broken.commit.subject) == ("refuted", "Drop the settings")


def test_since_needs_a_commit(project):
    project.commit(CODE)
    with pytest.raises(PlanproofError, match="no commit 'v9'"):
        broken_since([parse(PLAN, "plan.md")], open_repo(project.root), "v9")


def test_the_prose_around_a_plans_steps_is_no_step(project):
    project.commit(CODE)
    around = "## Overview\n\n1. Cheaper carts.\n2. Less code.\n\n## Context\n\nThe cart (add `best_discount` here).\n\n"
    delivery = held(project, WORK, PLAN.replace("## Task 1", around + "## Task 1"))
    assert [step.title.partition(":")[0] for step in delivery.steps] == ["Task 1", "Task 2", "Task 3"]


def test_a_long_item_is_cut_between_words_to_name_its_step(project):
    project.commit(CODE)
    (step,) = held(project, WORK, "1. Modify `app/cart.py`" + " very" * 20 + " carefully" * 9).steps
    assert step.title.endswith(" very…")
