"""Files that are not there, and are no mistake: another plan's, another project's, or named in another language."""

import pytest
from support.plans import facts_of, outcome, outcomes, refuted
from support.project import Project

FIRST = "# Count requests per key\n\n## Task 1\n\n- Create: `src/api/quota.py`\n- Create: `src/api/clock.py`\n"
SECOND = "# Reset the counts daily\n\n## Task 1\n\n- Modify: `src/api/quota.py`\n"
FILES = {
    "README.md": "# Shop\n",
    "requirements.txt": "starlette\n",
    "src/api/limits.py": "x = 1\n" * 30,
    "src/api/routes.py": "y = 2\n",
    "src/web/cart.js": "a\n",
    "src/web/store.ts": "a\n",
    "radio/main.liq": "a\n",
    "tests/test_limits.py": "pass\n",
    "docs/guide.md": "text\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    project = Project(folder / "repo", folder)
    project.commit(FILES)
    return project


def severities(facts):
    return [claim.severity for claim in refuted(facts)]


@pytest.mark.parametrize(
    ("first", "second", "more"),
    [
        ("docs/plans/1-count.md", "docs/plans/2-reset.md", ""),
        ("specs/001-count/tasks.md", "specs/002-reset/tasks.md", ""),
        ("docs/plans/count.md", "/elsewhere/reset.md", "\nSee `docs/plans/count.md`."),
    ],
)
def test_a_file_that_an_unbuilt_plan_creates_is_planned(project, first, second, more):
    project.commit({**FILES, first: FIRST})
    claim = facts_of(project, SECOND + more, name=second).claims[0]
    assert (claim.verdict, claim.evidence) == ("planned", f"not there yet: {first} creates it")


@pytest.mark.parametrize(
    "other",
    [
        {"docs/plans/2-reset.md": SECOND.replace("Modify", "Create")},
        {"docs/plans/draft.md": SECOND.replace("Modify", "Create")},
        {"docs/plans/2-reset.review.md": FIRST},
        {"docs/plans/1-count.md": FIRST.replace("Create", "Modify")},
        {"docs/plans/1-count.md": FIRST.replace("- Create", "- [x] Create")},
        {"docs/plans/1-count.md": FIRST.replace("src/api/", "")},
        {"docs/plans/done/1-count.md": FIRST},
    ],
)
def test_a_copy_a_report_or_finished_work_creates_nothing(project, other):
    project.commit({**FILES, **other})
    assert severities(facts_of(project, SECOND, name="docs/plans/2-reset.md")) == ["error"]


@pytest.mark.parametrize(
    "first", [FIRST.replace("clock", "limits") + "- Create: `src/api/routes.py`\n", f"---\nstatus: done\n---\n{FIRST}"]
)
def test_a_plan_that_looks_built_may_have_left_the_file_out(project, first):
    project.commit({**FILES, "docs/plans/1-count.md": first})
    (claim,) = facts_of(project, SECOND, name="docs/plans/2-reset.md").claims
    assert (claim.severity, claim.evidence) == (
        "warning",
        "no such file, though docs/plans/1-count.md was to create it",
    )


def test_a_file_that_was_made_and_deleted_is_not_still_to_come(project):
    project.commit({**FILES, "docs/plans/1-count.md": FIRST, "src/api/quota.py": "pass\n"})
    project.git("rm", "-q", "src/api/quota.py")
    project.commit(message="Drop quotas")
    assert severities(facts_of(project, SECOND, name="docs/plans/2-reset.md")) == ["error"]


def test_a_plan_that_waits_for_an_unseen_one_only_gets_warnings(shop):
    plan = SECOND.replace("## Task", "Prerequisite: plan 1 is merged.\n\n## Task")
    assert severities(facts_of(shop, plan)) == ["warning"]


@pytest.mark.parametrize(
    "plan",
    [
        "The billing-api repo changes too.\n\n## Task 1: billing-api\n\n- Modify: `src/ledger/book.py:40`",
        "In the `payments` repository:\n\n- Modify: `src/book.py`\n- Modify: `tests/test_book.py`",
        "Copy the approach of `~/code/mailer` (`src/queue.py:12`).",
        "Tokens come from `auth-api/src/keys.py`.\n\n- In auth-api, see `src/tokens/sign.py:9`.",
        "See `shop/src/api/limits.py` and `starlette-0.37.2/src/api/limits.py:900`.",
        "Starlette sorts its middleware in `applications.py:80`.",
        "- Create: `src/admin/proxy.json`\n- Modify: `src/admin/angular.json`\n\nRun `ng new admin`.",
        "- Create: `src/admin/*`\n- Modify: `src/admin/main.ts`",
        "| `src/admin/urls.py` | the routes |\n|---|---|\n\n- Create: `src/admin/views.py`",
        "Extend `src/api/quota.py` (plan 1 adds it).",
        "- Create: `src/web/pay.ts`\n\nImport `pay` from `./pay.js` or `../web/pay.js`, and `save` from `../store.js`.",
        "Import `send` from `../mail/client.js`.",
        "- Modify (or create): `src/api/quota.py`",
        "- Modify or create: `src/api/quota.py`",
        "- Create/Modify: `src/api/routes.py`",
        "- Create (if absent): `src/api/routes.py`",
        "- Modify: `src/api/quota.py` (create if missing)",
        "- Modify: `src/api/quota.py` or `src/api/limits.py`",
        "- Create: `docs/guide.md` (this plan)",
        "About 90 lines (new files + src/api/routes.py).",
        "Signing uses noble.js, each `component.ts` has its test, as `FooTable.ts` has.",
        "Type limits.py/routes.py first.",
        "## Task 1\n\n- [ ] 建立 `src/api/quota.py`\n\n## Task 2\n\n- [ ] 更新 `src/api/quota.py`",
        "在 `src/api/quota.py` 實作計數器。",
        "- Crear: `src/api/quota.py`\n- Modify: `src/api/quota.py`",
        "- `src/api/quota.py`（新規）\n- Modify: `src/api/quota.py`",
        "El contador va en `src/api/quota.py` con las pruebas.",
        "Счётчик появится в `src/api/quota.py`.",
    ],
)
def test_what_is_not_this_repositorys_to_hold_is_not_refuted(shop, plan):
    assert refuted(facts_of(shop, plan, name="docs/guide.md")) == []


@pytest.mark.parametrize(
    "plan",
    [
        "The billing-api repo calls us.\n\n## Task 1: Limits\n\n- Modify: `src/api/quota.py`",
        "Run `cd ~/code/shop`.\n\n## Task 1: Limits in shop\n\n- Modify: `src/api/quota.py`",
        "Mock `~/web/badge`.\n\n## Task 1: The badge\n\n- Modify: `src/badge.ts`",
        "Run `cargo new tool`.\n\n- Modify: `src/api/quota.py`",
        "- Modify: `src/api/quota.py`\n\nRun: git add src/api/quota.py",
        "- Modify: `src/api/quota.py`\n\nWire the parser into `src/api/quota.py`.",
        "- Modify: `src/api/quota.py: count, reset`",
        "- Modify: `radio/night.liq`",
        "It only logs, with no retry (`src/api/quota.py:12`).",
        "- 刪除：`src/api/quota.py`",
        "- Modificar: `src/api/quota.py`",
        "Файлы для удаления:\n\n- `src/api/quota.py`",
        "- 생성: `src/api/routes.py`",
    ],
)
def test_those_excuses_reach_no_further(shop, plan):
    assert severities(facts_of(shop, plan))[0] == "error"


@pytest.mark.parametrize(
    "plan",
    [
        "- Modify: `tests/test_quota.py`\n- Test: `tests/test_quota.py`",
        "- Update `src/api/quota.py` (if it logs the key)",
        "No changes to `src/limits.py`.",
        "The upstream timeout is set in `src/limits.py`.",
        "- Modify: `billing/src/book.py`",
        "- Create: `src/admin/views.py`\n- Modify: `src/admin/urls.py`",
        "See `radio/old/main.liq`.",
    ],
)
def test_what_is_likely_wrong_gets_a_warning(shop, plan):
    assert severities(facts_of(shop, plan)) == ["warning"]


def test_a_plan_whose_deletions_are_done_looks_implemented(project):
    old = {f"src/old/{name}.py": f"{name} = 1\n" for name in ("one", "two", "three")}
    project.commit({**FILES, **old})
    project.git("rm", "-rq", "src/old")
    project.commit(message="Tidy")
    facts = facts_of(project, "".join(f"- Delete: `{path}`\n" for path in old))
    assert facts.looks_implemented
    assert {outcome(claim) for claim in facts.claims} == {"confirmed"}


def test_being_built_does_not_excuse_a_file_that_never_was(shop):
    plan = "- Create: `src/api/limits.py`\n- Create: `src/api/routes.py`\n\nSee `src/cart.js`."
    facts = facts_of(shop, plan)
    assert facts.looks_implemented
    assert outcomes(facts)[-1] == ("src/cart.js", "warning")


def test_lines_in_a_title_may_be_those_of_another_file(shop):
    assert refuted(facts_of(shop, "### The routes.py part (lines 40-60)")) == []
