import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from planproof.document import parse
from planproof.facts import apply_corrections, check_plans
from planproof.facts.dossier import build_dossier
from planproof.repo import open_repo

EXAMPLES = Path(__file__).parents[2] / "examples"
PLAN = """# Tax

- Modify: `app/cart.py`
- Modify: `app/missing.py`
- Create: `app/rules/tax.py`

Change `cart_total` to round with `RoundingMode`, up to `MAX_ITEMS`.
"""


@pytest.fixture
def dossier(project):
    cart = "MAX_ITEMS = 40\n\n\ndef cart_total(items, tip=0):\n    return {}\n"
    project.commit(
        {"app/cart.py": cart, "app/checkout.py": "cart_total([])\n", "tests/test_cart.py": "", "app/mail.py": ""}
    )
    for n in range(3):
        project.commit({"app/cart.py": cart.format(n), "api/schema.json": str(n)})
        project.commit({f"app/rules/rule{n}.py": "", "app/registry.py": str(n)})

    def build(plan=PLAN, **options):
        repo, documents = open_repo(project.root), [parse(plan, "plan.md")]
        return build_dossier(documents, check_plans(documents, repo), repo, **options)

    return build


def test_surprises_come_first_then_leads_then_facts(dossier):
    text = dossier()
    expected = [
        "`app/missing.py`: no such file",
        "RoundingMode",
        "Leads",
        "app/cart.py:4: def cart_total(items, tip=0)",
        "MAX_ITEMS = 40",
        "app/cart.py: 5 lines",
    ]
    places = [text.index(part) for part in expected]
    assert places == sorted(places)


def test_each_lead_says_why(dossier):
    text = dossier()
    assert "tests/test_cart.py: tests app/cart.py" in text
    assert "app/checkout.py: uses cart_total (line 1)" in text
    assert "api/schema.json: changed in 3 of the last 3 commits to app/cart.py" in text
    assert "app/registry.py: changed 2 of the 3 times app/rules/ gained a file" in text
    assert "app/mail.py" not in text


def test_a_file_that_the_plan_names_is_no_lead(dossier):
    assert "uses cart_total" not in dossier(PLAN + "\n`app/checkout.py` stays as it is.")


def test_the_cap_holds_and_the_cut_is_shown(dossier):
    plan = PLAN + "".join(f"- Modify: `app/gone{n}.py`\n" for n in range(200))
    assert all(len(dossier(plan, limit=limit)) <= limit for limit in (0, 300, 1500))
    assert "more left out" in dossier(plan)
    assert "tests/test_cart.py" in dossier(plan)


def test_a_plan_that_names_nothing_has_no_dossier(dossier):
    assert dossier("# Think\n\nThink hard.") == ""


@pytest.mark.parametrize("folder", ["", "examples"])
def test_the_example_passes_its_tests_and_its_plan_is_mended_with_no_model(project, folder):
    root = project.root / folder
    shutil.copytree(EXAMPLES, root, dirs_exist_ok=True)
    project.commit()
    subprocess.run([sys.executable, "-m", "unittest"], cwd=root, check=True, capture_output=True)
    repo, name = open_repo(root), "docs/plans/refunds.md"
    document = parse(repo.read(name), name)
    [facts] = check_plans([document], repo)
    assert sum(claim.severity == "error" for claim in facts.claims) >= 2
    [mended] = check_plans([parse(apply_corrections(document, facts.claims), name)], repo)
    assert [claim for claim in mended.claims if claim.severity == "error"] == []
