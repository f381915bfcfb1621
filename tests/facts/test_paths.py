"""The forms in which plans name files, and the traps among them."""

import pytest
from support.plans import facts_of, outcome, outcomes, refuted
from support.project import Project

FILES = {
    "README.md": "# Shop\n",
    ".gitignore": "build/\n*.local.json\n",
    "src/api/limits.py": "x = 1\n" * 30,
    "src/api/routes.py": "y = 2\n" * 10,
    "src/api/index.ts": "a\n",
    "src/web/index.ts": "a\n" * 50,
    "src/web/[id]/(shop)/page.tsx": "a\n",
    "src/billing/invoices.py": "z = 3\n",
    "tests/test_limits.py": "pass\n",
    "docs/User Guide/résumé.md": "text\n",
    "docs/guide.md": "text\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    project = Project(folder / "repo", folder)
    project.commit(FILES)
    return project


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("`src/api/limits.py`", "src/api/limits.py"),
        ("src/api/limits.py", "src/api/limits.py"),
        ("`./src/api/limits.py`", "src/api/limits.py"),
        ("`@src/api/limits.py`", "src/api/limits.py"),
        ("`limits.py`", "src/api/limits.py"),
        ("`api/limits.py`", "src/api/limits.py"),
        ("`src/api/`", "src/api"),
        ("`src/api/limits`", "src/api/limits.py"),
        ("`api/index.js`", "src/api/index.ts"),
        (r"`src\api\limits.py`", "src/api/limits.py"),
        ("`src/.../limits.py`", "src/api/limits.py"),
        ("`src/billing/*.py`", "src/billing/invoices.py"),
        ("`src/web/[id]/(shop)/page.tsx`", "src/web/[id]/(shop)/page.tsx"),
        ("`docs/User Guide/résumé.md`", "docs/User Guide/résumé.md"),
        ("`docs/User Guide/re\u0301sume\u0301.md`", "docs/User Guide/résumé.md"),
        ("[the guide](guide.md#setup)", "docs/guide.md"),
        ("[the limits](../src/api/limits.py)", "src/api/limits.py"),
        ("[the limits](/src/api/limits.py)", "src/api/limits.py"),
        ("[it](User%20Guide/r%C3%A9sum%C3%A9.md)", "docs/User Guide/résumé.md"),
        ("`.gitignore`", ".gitignore"),
    ],
)
def test_each_way_of_naming_a_file_resolves(shop, written, path):
    claims = facts_of(shop, f"Look at {written} first.").claims
    assert [(claim.verdict, claim.path) for claim in claims] == [("confirmed", path)]


def test_an_absolute_path_into_the_repository_is_checked_like_any_other(shop):
    facts = facts_of(shop, f"- Modify: `{shop.root}/src/api/limits.py`\n- Modify: `{shop.root}/src/api/quota.py`")
    assert [outcome(claim) for claim in facts.claims] == ["confirmed", "error"]


def test_a_file_link_into_the_repository_takes_the_intent_of_its_text(shop):
    facts = facts_of(shop, f"### [MODIFY] [quota.py](file://{shop.root}/src/api/quota.py)")
    assert [(claim.intent, claim.severity) for claim in facts.claims][-1] == ("modify", "error")


def test_an_ambiguous_name_is_confirmed_without_choosing(shop):
    (claim,) = facts_of(shop, "Open `index.ts`.").claims
    assert (claim.verdict, claim.path) == ("confirmed", None)
    assert "src/api/index.ts, src/web/index.ts" in claim.evidence


@pytest.mark.parametrize(
    "plan",
    [
        "- Modify: `src/api/quota.py`",
        "- **Modify:** `src/api/routes.py`, `src/api/quota.py` — add the check",
        "- Delete: `src/api/quota.py`",
        "- [ ] 2.1 Update `src/api/quota.py` to count requests",
        "- [ ] T012 [P] [US1] Edit src/api/quota.py",
        "- `src/api/quota.py` (modify)",
        "Files to modify:\n\n- `src/api/quota.py`",
        "## Modified files\n\n- `src/api/quota.py`",
        "- Modify:\n  - `src/api/quota.py`",
        "| File | Action |\n|---|---|\n| `src/api/quota.py` | Modify |",
        "The counter lives at `src/api/quota.py:12`.",
        "- 修改：`src/api/quota.py`",
        "- Modify: `quota.py`",
        "- Modify: `app/quota.py`",
        "- Modify: `My Scripts/quota.py`",
        "### [MODIFY] src/api/quota.py",
        "Create: `src/api/clock.py`\nModify: `src/api/quota.py`",
        "首先更新src/api/quota.py，再跑测试。",
        r"- Modify: `src\api\quota.py`",
        "Add the check to `src/api/quota.py`.\n\n## Task 1: Limits\n\n- Modify: `src/api/quota.py`",
    ],
)
def test_needing_a_file_that_is_not_there_is_an_error(shop, plan):
    errors = [claim for claim in refuted(facts_of(shop, plan)) if claim.severity == "error"]
    assert len(errors) == 1
    assert "quota.py" in errors[0].text


@pytest.mark.parametrize(
    "plan",
    [
        "See `src/api/quota.py` for the pattern.",
        "The counter is kept by src/api/quota.py at the moment.",
        "Requests are counted by `quota.py`.",
        "- Modify: `src/api/quota.py` (if needed)",
        "- Delete: `src/legacy/`",
        "- Modify: `setup.cfg`",
        "1. Add a daily reset to `src/api/quota.py`.",
        "Files changed:\n\n- `src/api/quota.py`\n\nCreate `src/api/clock.py`.",
        "参考 `src/api/quota.py` 的写法。",
        "```\nsrc/\n└── api/\n    └── quota.py  # MODIFY: count requests\n```",
    ],
)
def test_weaker_wording_gives_a_warning(shop, plan):
    assert [claim.severity for claim in refuted(facts_of(shop, plan))] == ["warning"]


@pytest.mark.parametrize(
    "plan",
    [
        "- Create: `src/api/quota.py`",
        "**File**: `src/api/quota.py` (new)",
        "- `src/api/quota.py` — new file",
        "- [ ] Add `src/api/quota.py` with the counter",
        "## New files\n\n- `src/api/quota.py`",
        "- Test: `tests/test_quota.py`",
        "- 新建：`src/api/quota.py`",
        "| 文件 | 操作 |\n|---|---|\n| `src/api/quota.py` | 新增 |",
        "```\nsrc/\n└── api/\n    └── quota.py  # NEW\n```",
        "```sh\ntouch src/api/quota.py\n```",
        "See `quota.py:10` later.\n\n- Create: `src/api/quota.py`\n\nThen edit `api/quota.py`.",
        "## Task 1\n\n- Test: `tests/test_quota.py`\n\n## Task 2\n\n- Modify: `tests/test_quota.py`",
        "Create `src/quota/`.\n\nThen edit `src/quota/counter.py`.",
    ],
)
def test_what_the_plan_makes_is_planned(shop, plan):
    assert {verdict for _, verdict in outcomes(facts_of(shop, plan))} == {"planned"}


@pytest.mark.parametrize(
    "plan",
    [
        "Serve `/api/v1/limits` and `GET /users/:id`, then run `/review`.",
        "Install `@scope/pkg`, import `github.com/acme/shop/api`, and branch from `origin/main`.",
        "Send `application/json`; record pass/fail on Node.js and Chart.js for each `.py` file or `_test.py`.",
        "See `~/.config/shop/config.toml`, `/etc/shop/shop.conf` and https://example.com/src/api/quota.py.",
        "- Modify: `build/out/bundle.js`\n- Modify: `src/api/keys.local.json`",
        "- Modify: `src/api/<name>.py`\n- Modify: `src/{api,web}/quota.py`\n- Modify: `path/to/file.py`",
        "See `src/api/foo.py`.",
        "- Modify: `src/api/quota.py` (if it exists)",
        "Put it beside a helper, e.g. `src/api/quota.py`.",
        "See `src/api/quota.py` or `src/api/routes.py`.",
        "Do not create `src/api/routes.py` again.",
        "Create or update `src/api/routes.py` and `src/api/quota.py`.",
        "An earlier draft wrongly cited `src/limits.py:4`.",
        "Expected: FAIL at `src/api/routes.py:80`",
        "- ~~Modify: `src/api/quota.py`~~",
        "Remove the `src/api/routes.py` import.\n\n## Task 1\n\n- Modify: `src/api/routes.py`",
        "- Modify: `src/api/limits.py` — 新增脚本，例如：",
        "Filters fall through; see `src/composer.py` in the acme/router repository.",
        "The docstring in Werkzeug's own `routing.py` describes it.",
        "- Delete: `src/web/index.ts` + `.test.ts`",
        "- Create: `src/api/routes.py` route `quota`",
        "Create a counter in `src/api/limits.py`.",
        "Tests: new `tests/test_quota.py`, `tests/test_limits.py` beside it.",
        "Write the tests in `tests/test_quota.py`.",
        "- [ ] T003 `src/api/quota.py`: count requests\n- [ ] T004 `src/api/quota.py` (extend): reset daily",
        "- `src/api/one.py`\n- `src/api/two.py`\n- `src/api/three.py`",
        "The server writes `sessions.json` and listens on `:8080`.",
        "```python\nopen('src/api/quota.py')\n```",
        "```sh\ngit add src/api/quota.py\n```",
        "# Plan\n\n## Alternatives\n\nSee `src/api/quota.py`.",
    ],
)
def test_traps_refute_nothing(shop, plan):
    assert refuted(facts_of(shop, plan)) == []


def test_a_whole_missing_folder_may_be_another_repositorys(shop):
    facts = facts_of(shop, "- Modify: `harness/checks.py`\n- Modify: `harness/impact.py`")
    assert [claim.severity for claim in facts.claims] == ["warning", "warning"]


def test_creating_what_is_there_is_an_error(shop):
    (claim,) = facts_of(shop, "- Create: `src/api/limits.py`").claims
    assert (claim.severity, claim.intent) == ("error", "create")
    assert "already exists" in claim.evidence


def test_a_bare_name_may_belong_to_a_new_project(shop):
    assert outcomes(facts_of(shop, "- Create: `.gitignore`")) == [(".gitignore", "error")]
    assert outcomes(facts_of(shop, "- Create: `.gitignore`\n- Create: `tool/main.py`"))[0] == (".gitignore", "warning")


def test_a_mark_speaks_only_of_its_own_path(shop):
    facts = facts_of(shop, "**Files**: `src/api/quota.py` (new), `src/api/limits.py`")
    assert outcomes(facts) == [("src/api/quota.py", "planned"), ("src/api/limits.py", "confirmed")]


@pytest.mark.parametrize("deleted", ["src/api/routes.py", "src/api/"])
def test_a_step_cannot_modify_what_an_earlier_one_deleted(shop, deleted):
    plan = f"## Task 1\n\n- Delete: `{deleted}`\n\n## Task 2\n\n- Modify: `src/api/routes.py`\n"
    (claim,) = refuted(facts_of(shop, plan))
    assert (claim.line, claim.severity, claim.evidence) == (7, "error", "deleted by an earlier step, on line 3")


def test_a_file_may_be_deleted_and_made_anew(shop):
    plan = "1. Delete `src/api/routes.py`.\n2. Create `src/api/routes.py`.\n3. Update `src/api/routes.py`.\n"
    assert refuted(facts_of(shop, plan)) == []


def test_modifying_before_creating_is_a_warning(shop):
    (claim,) = refuted(facts_of(shop, "1. Update `src/api/quota.py`.\n2. Create `src/api/quota.py`.\n"))
    assert (claim.line, claim.severity) == (1, "warning")


def test_a_move_makes_its_target_and_removes_its_source(shop):
    plan = """\
        1. Rename `src/api/routes.py` to `src/api/urls.py`.
        2. Move `src/api/limits.py` into `src/billing/`.
        3. Update `src/api/urls.py` and `src/billing/limits.py`.
        4. Update `README.md`: `src/api/routes.py` → `src/api/urls.py`.
        5. Update `src/api/routes.py`.
        """
    assert [(claim.line, claim.severity) for claim in refuted(facts_of(shop, plan))] == [(5, "error")]


@pytest.mark.parametrize(
    ("written", "correction", "sure"),
    [
        ("src/limits.py:20", "src/api/limits.py:20", True),
        ("src/api/core/limits.py", "src/api/limits.py", True),
        ("src/api/Limits.py", "src/api/limits.py", True),
        ("src/api/limit.py", "src/api/limits.py", False),
        ("src/api/zebra.py", None, False),
    ],
)
def test_a_wrong_path_gets_the_likely_right_one(shop, written, correction, sure):
    (claim,) = facts_of(shop, f"- Modify: `{written}`").claims
    assert (claim.severity, claim.correction, claim.sure) == ("error", correction, sure)


def test_a_link_is_corrected_as_a_link(shop):
    (claim,) = refuted(facts_of(shop, "See [the limits](../src/limits.py)."))
    assert claim.correction == "../src/api/limits.py"


def test_git_remembers_renames_and_deletions(project):
    project.commit({"src/old.py": "def keep():\n    return 1\n", "src/gone.py": "pass\n"})
    project.git("mv", "src/old.py", "src/store.py")
    project.git("rm", "-q", "src/gone.py")
    commit = project.commit(message="Tidy")
    moved, gone = facts_of(project, "- Modify: `src/old.py`\n- Modify: `src/gone.py`").claims
    assert (moved.correction, moved.sure) == ("src/store.py", True)
    assert gone.correction is None
    assert f"deleted by {commit[:7]}" in gone.evidence


def test_files_of_a_submodule_cannot_be_refuted(project):
    commit = project.commit({"libs/own.py": "pass\n"})
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},libs/engine")
    project.git("commit", "-q", "-m", "Add the engine")
    (project.root / "libs/engine").mkdir()
    for at in (None, "HEAD"):
        (claim,) = facts_of(project, "- Modify: `libs/engine/core.py`", at=at).claims
        assert (claim.verdict, claim.evidence) == ("unverifiable", "in a submodule")


def test_a_sparse_checkout_gives_the_same_answers(project):
    project.commit(FILES)
    plan = "- Modify: `src/api/limits.py:20`\n- Modify: `src/api/limits.py:90`\n- Create: `src/api/routes.py`"
    whole = facts_of(project, plan)
    project.git("sparse-checkout", "set", "docs")
    assert not (project.root / "src").exists()
    assert facts_of(project, plan) == whole
    assert [outcome(claim) for claim in whole.claims] == ["confirmed", "error", "error"]


def test_no_path_is_read_outside_the_repository(project):
    project.commit(FILES)
    (project.root.parent / "outside.py").write_text("one line\n")
    facts = facts_of(project, f"See `../../outside.py:40` and `{project.root.parent}/outside.py:40`.")
    assert {claim.verdict for claim in facts.claims} == {"unverifiable"}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("`src/api/limits.py:30`", "confirmed"),
        ("`src/api/limits.py:20-32`", "confirmed"),
        ("`src/api/limits.py:5,12-14`", "confirmed"),
        ("`src/api/limits.py:29+`", "confirmed"),
        ("`src/api/limits.py:~33`", "confirmed"),
        ("`index.ts:45`", "confirmed"),
        ("`src/api/limits.py:33`", "error"),
        ("src/api/limits.py:90–95", "error"),
        ("`src/api/limits.py#L90-L95`", "error"),
        ("`src/api/limits.py:5,90`", "error"),
        ("`src/api/limits.py:20-60`", "warning"),
        ("`src/api/limits.py:~90`", "warning"),
        ("`index.ts:90`", "warning"),
        ("`src/api/limits.py` (lines 80–90)", "warning"),
        ("`src/api/limits.py` 第 80 行", "warning"),
        ("`src/api/limits.py:3` and `:90`", "warning"),
        ("lines 80-90 of `src/api/limits.py`", "warning"),
        ("`src/api/limits.py:3`, and then the dispatcher in the other module at `:90`", "unverifiable"),
    ],
)
def test_lines_and_ranges(shop, written, expected):
    assert outcomes(facts_of(shop, f"Look at {written}."), kinds=["line"])[-1][1] == expected


def test_lines_may_count_what_an_earlier_step_adds(shop):
    plan = "## Task 1\n\n- Modify: `src/api/limits.py`\n\n## Task 2\n\n- Modify: `src/api/limits.py:60`\n"
    (claim,) = refuted(facts_of(shop, plan))
    assert (claim.severity, claim.evidence) == ("warning", "src/api/limits.py has 30 lines before the plan changes it")


def test_an_html_plan_reads_like_its_markdown(shop):
    page = """<!doctype html><title>Quota</title><h2>Task 1</h2>
        <dl><dt>Files</dt><dd><ul>
        <li>Create: <code>src/api/quota.py</code></li>
        <li>Modify: <code>src/limits.py</code></li>
        </ul></dd></dl>"""
    facts = facts_of(shop, page, name="docs/plan.html")
    assert outcomes(facts) == [("src/api/quota.py", "planned"), ("src/limits.py", "error")]
    assert facts.claims[1].line == 4


def test_a_path_with_a_remark_is_read_after_a_megabyte_of_slashes(shop):
    """A pattern that tries every slash in turn never gets to the end of this plan."""
    page = f"<p><code>{'../]' * 250_000}</code></p><p>Modify: <code>src/limits.py: check, reset</code></p>"
    code, result = shop.json("check", "-", "--stdin-filename", "plan.html", stdin=page)
    assert (code, [claim["text"] for claim in result["plans"][0]["claims"]]) == (1, ["src/limits.py"])
