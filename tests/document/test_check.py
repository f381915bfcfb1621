"""`planproof check` and `check()`: what goes in and what comes out. The verdicts have their own tests."""

import codecs
import json
import stat
import subprocess
import sys

import pytest

from planproof.api.checking import check
from planproof.errors import PlanproofError
from planproof.render.annotation import Annotation
from planproof.render.claims import check_text
from planproof.render.github import to_github
from planproof.render.plain import plain
from planproof.render.sarif import to_sarif

GOOD = "# Limits\n\n- Modify: `src/api/limits.py`\n- Create: `src/api/quota.py`\n"
BAD = GOOD.replace("src/api/limits.py", "src/limits.py")


@pytest.fixture
def shop(project, monkeypatch):
    project.commit({"src/api/limits.py": "LIMIT = 5\n", "docs/good.md": GOOD, "docs/bad.md": BAD})
    monkeypatch.chdir(project.root)
    return project


def text_of(result, **options):
    return check_text(result, **{"width": 80, "color": False, **options})


def test_a_diagnostic_shows_the_line_the_evidence_and_the_correction(shop):
    done = shop.run("check", "bad.md", cwd=shop.root / "docs")
    assert done.returncode == 1 and done.stdout.startswith("bad.md:3:12: error: no such file")
    assert done.stdout.split("\n")[1:] == [
        "   3 | - Modify: `src/limits.py`",
        "     |            ^^^^^^^^^^^^^",
        "     = fix: src/api/limits.py",
        "",
        "1 error, 0 warnings. --fix corrects 1; --diff shows how.",
        "2 claims: 0 confirmed, 1 planned, 1 refuted, 0 unverifiable.",
        "",
    ]


def test_a_clean_plan_still_counts_its_claims(shop):
    result = check("docs/good.md")
    assert (result.exit_code, text_of(result)) == (0, "2 claims: 1 confirmed, 1 planned, 0 refuted, 0 unverifiable.")
    assert "docs/good.md:4: planned: src/api/quota.py" in text_of(result, verbose=True)
    assert "proves nothing" in text_of(check(stdin_text="Be nice."))


def test_a_long_hostile_line_fits_the_screen_as_plain_text(shop):
    words = "宽 \x1b[31m\u202e word " * 30
    plan = f"- Modify: `src/limits.py` {words}\n\n{'Some words. ' * 30}\x1b[2J Modify `src/limits.py:1` {words}"
    shown = text_of(check(stdin_text=plan + "\n\nMore words." * 300))
    assert shown.count("^^^") and "\x1b" not in shown and "\u202e" not in shown
    assert max(len(line) + line.count("宽") for line in shown.split("\n")) <= 80


def test_colour_gives_way_to_no_color(shop):
    assert "\x1b[" in shop.run("check", "docs/bad.md", env={"FORCE_COLOR": "1"}).stdout
    assert "\x1b[" not in shop.run("check", "docs/bad.md", env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout


def test_standard_input_is_checked_at_a_revision_of_another_repository(shop, tmp_path):
    shop.git("mv", "src/api/limits.py", "src/limits.py")
    flags = ("--stdin-filename", "docs/x.md", "--repo", shop.root, "--at", "HEAD")
    code, result = shop.json("check", "-", *flags, stdin=BAD, cwd=tmp_path)
    assert (code, result["schema"], result["plans"][0]["path"], result["counts"]["errors"]) == (1, 1, "docs/x.md", 1)
    assert result["plans"][0]["claims"][0]["correction"] == "src/api/limits.py"


def test_from_outside_any_repository_the_plans_own_is_used(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert check(shop.root / "docs/good.md").counts["confirmed"] == 1


def test_a_folder_skips_completed_plans_and_says_so(shop):
    shop.write("docs/bad.md", f"---\nstatus: completed\n---\n{BAD}")
    shop.write("docs/archive/old.md", BAD)
    shop.write("docs/empty.md", "")
    result = check("docs", "docs/good.md")
    assert ([plan.path for plan in result.plans], result.exit_code) == (["docs/good.md"], 0)
    assert "Skipped docs/bad.md: it is marked completed." in text_of(result) and len(result.skipped) == 2
    assert check("docs/bad.md").exit_code == check("docs/archive").exit_code == 1


def test_a_folder_does_not_follow_a_link_out_of_the_repository(shop, tmp_path):
    (tmp_path / "private.md").write_text(BAD)
    (shop.root / "docs/link.md").symlink_to(tmp_path / "private.md")
    assert [plan.path for plan in check("docs").plans] == ["docs/bad.md", "docs/good.md"]


def test_strict_and_ignore_come_from_flags_and_settings(shop):
    drift = "The limit is set in `src/limits.py`."
    assert check(stdin_text=drift).counts["warnings"] == 1
    assert [check(stdin_text=drift, strict=strict).exit_code for strict in (None, True)] == [0, 1]
    shop.write(".planproof.toml", "strict = true\n")
    assert [check(stdin_text=drift, strict=strict).exit_code for strict in (None, False)] == [1, 0]
    assert check("docs/bad.md", ignore=["src/lim*"]).exit_code == 0
    shop.write(".planproof.toml", 'ignore = ["src/limits.py"]\n')
    assert check("docs/bad.md").exit_code == 0


def test_fix_keeps_the_encoding_line_ends_mode_and_link(shop):
    def saved(text):
        return codecs.BOM_UTF16_LE + f"{text}é".replace("\n", "\r\n").encode("utf-16-le")

    real = shop.write("docs/real.md", saved(BAD))
    real.chmod(0o640)
    (shop.root / "link.md").symlink_to(real)
    result = check("link.md", fix=True)
    assert (result.exit_code, result.written, real.read_bytes()) == (0, True, saved(GOOD))
    assert (shop.root / "link.md").is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640
    assert "link.md:3: fixed: src/limits.py -> src/api/limits.py" in text_of(result)
    assert not check("link.md", fix=True).written


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_diff_writes_nothing_and_prints_a_patch_that_applies(shop, newline):
    bad, good = (text.rstrip().replace("\n", newline) for text in (BAD, GOOD))
    shop.write("docs/bad.md", bad)
    argv = [sys.executable, "-m", "planproof", "check", "docs/bad.md", "--diff"]
    done = subprocess.run(argv, env=shop.env, capture_output=True)
    assert (done.returncode, shop.read("docs/bad.md")) == (1, bad)
    shop.git("apply", shop.write("fix.patch", done.stdout))
    assert shop.read("docs/bad.md") == good


def test_html_is_checked_and_mended_like_markdown(shop):
    entry = '<ul><li><code>src/limits.py</code> <span class="file-badge-modified">modified</span></li></ul>'
    shop.write("plan.html", entry)
    assert check("plan.html").counts["errors"] == 1 and check("plan.html", fix=True).exit_code == 0
    assert shop.read("plan.html") == entry.replace("src/", "src/api/")


def test_an_html_plan_gives_way_to_its_markdown_source_but_not_to_a_file_outside(shop, tmp_path):
    (tmp_path / "private.md").write_text(BAD)
    for source, checked in (("good.md", "docs/good.md"), ("../../private.md", "docs/page.html")):
        shop.write("docs/page.html", f'<meta name="plan-md" content="{source}"><p>Words</p>')
        assert check("docs/page.html").plans[0].path == checked


def test_since_names_the_commit_and_overlooks_older_faults(shop):
    base = shop.git("rev-parse", "HEAD")
    assert check("docs/bad.md", since=base).exit_code == 0
    shop.git("mv", "src/api/limits.py", "src/api/caps.py")
    commit = shop.commit(message="Rename the limits")
    result = check("docs/good.md", since=base)
    assert (result.exit_code, result.to_json()["broken"][0]["commit"]["id"]) == (1, commit)
    assert f"broken by: {commit[:8]}" in text_of(result) and "1 claim held then" in text_of(result)


def test_against_shows_what_the_changes_lack(shop):
    shop.write("src/api/limits.py", "LIMIT = 6\n")
    shop.write("src/extra.py", "x = 1\n")
    result = check("docs/good.md", against="HEAD")
    assert (result.exit_code, result.to_json()["delivery"]["unplanned"]) == (1, ["src/extra.py"])
    assert "lacks src/api/quota.py" in text_of(result) and "1 promise not kept, 1 file unplanned." in text_of(result)
    shop.write("src/api/quota.py", "x = 1\n")
    assert check("docs/good.md", against="HEAD").exit_code == 0


def test_the_dossier_has_stdout_to_itself(shop):
    done = shop.run("check", "docs/good.md", "--dossier")
    assert "src/api/limits.py" in done.stdout and "2 claims" in done.stderr and "2 claims" not in done.stdout


def test_sarif_and_github_point_at_the_claim(shop):
    (run,) = json.loads(shop.run("check", "docs/bad.md", "--format", "sarif").stdout)["runs"]
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["level"], run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"]) == ("error", result["ruleId"])
    assert place["region"] == {"startLine": 3, "startColumn": 12, "endColumn": 25}
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] == "src/api/limits.py"
    done = shop.run("check", "docs/bad.md", "--format", "github")
    assert done.returncode == 1 and done.stdout.startswith("::error file=docs/bad.md,line=3,col=12,endColumn=25,title=")


def test_annotations_keep_text_as_text():
    annotation = Annotation("my plän,1.md", 0, "note", "r", "a::b", "50%\n::stop-commands::x [a](http://b)")
    expected = "::notice file=my plän%2C1.md,line=1,title=a%3A%3Ab::50%25%0A::stop-commands::x [a](http://b)\n"
    assert to_github([annotation]) == expected
    result = json.loads(to_sarif([annotation]))["runs"][0]["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20pl%C3%A4n%2C1.md"
    assert "](" not in result["message"]["text"]
    assert plain("a\x1b[0m\x9b\u202e\r\n\tb\r") == "a\ufffd[0m\ufffd\ufffd\n\tb\ufffd"


@pytest.mark.parametrize(
    ("plans", "options", "cause"),
    [
        ((), {}, "no plan was named"),
        (("gone.md",), {}, "no such file"),
        (("src",), {}, "holds no Markdown or HTML plan"),
        (("-",), {"stdin_text": ""}, "standard input is empty"),
        (("-",), {"stdin_text": BAD, "fix": True}, "cannot write to standard input"),
        (("docs/bad.md",), {"since": "HEAD", "against": "HEAD"}, "do not go together"),
        (("docs/bad.md",), {"at": "nowhere"}, "nowhere"),
    ],
)
def test_bad_input_names_its_cause(shop, plans, options, cause):
    with pytest.raises(PlanproofError, match=cause):
        check(*plans, **options)


def test_checking_loads_nothing_heavy(shop):
    done = shop.run("check", "docs/good.md", "--format", "json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pyromark" in loaded
    assert loaded.isdisjoint({"pydantic", "anyio", "rich", "jinja2", "asyncio", "planproof.document.edits"})
