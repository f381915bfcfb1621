import json
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml
from support.programs import tool
from support.project import Project
from support.scripted import LOANS, PLAN, clean, finding, review, when

NEW = "docs/plans/fines.md"
FINES = """# Fine late readers

## Steps
- Modify: `library/loans.py`
- Create: `library/fines.py`
"""
FALSE = PLAN.replace("library/loans.py", "library/loans.py:400")
DELIVERED = {"library/loans.py": LOANS + "\n\nFINE = 2\n", "library/fines.py": "def fine(loan):\n    return 2\n"}


@pytest.fixture
def action(checkout):
    return yaml.safe_load((checkout / "action.yml").read_text())


@pytest.fixture
def job(action, library, tmp_path):
    """Runs the action's own steps as a runner would, on a branch whose base has moved on since."""
    project, temp = library.project, tmp_path / "runner"
    temp.mkdir()
    project.git("branch", "work")
    (temp / "event.json").write_text(json.dumps({"pull_request": {"base": {"sha": project.commit({"later.py": ""})}}}))
    project.git("switch", "work")

    def run(inputs=(), *, install_from=None, env=None, root=project.root):
        values = {name: about["default"] for name, about in action["inputs"].items()} | dict(inputs)

        def expand(text):
            return re.sub(r"\$\{\{ inputs\.([\w-]+) }}", lambda match: values[match[1]], text)

        if not install_from:  # the installation has one test of its own
            python = temp / "planproof/bin/python"
            python.parent.mkdir(parents=True, exist_ok=True)
            python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
            python.chmod(0o755)
        files = {"GITHUB_OUTPUT": temp / "output", "GITHUB_STEP_SUMMARY": temp / "summary"}
        for file in files.values():
            file.write_text("")
        runner = {"RUNNER_TEMP": temp, "GITHUB_EVENT_PATH": temp / "event.json", "GITHUB_ACTION_PATH": install_from}
        runner = {name: str(value) for name, value in (runner | files | {"GITHUB_WORKSPACE": root}).items()}
        for step in action["runs"]["steps"][0 if install_from else 1 :]:
            done = subprocess.run(
                [shutil.which("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=root / expand(step.get("working-directory", ".")),
                env={**project.env, **runner, **(env or {}), **{k: expand(v) for k, v in step["env"].items()}},
                capture_output=True,
                text=True,
                timeout=600,
            )
            assert "Traceback" not in done.stderr, done.stderr
            if done.returncode:
                break
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        summary = files["GITHUB_STEP_SUMMARY"].read_text()
        return SimpleNamespace(code=done.returncode, log=done.stdout + done.stderr, outputs=outputs, summary=summary)

    return run


def test_it_installs_itself_and_fails_a_false_plan(job, project, published, pip_env, action, tmp_path):
    project.commit({NEW: FALSE, "venv.py": "raise SystemExit(9)\n", "planproof.py": "raise SystemExit(9)\n"})
    done = job({"python": sys.executable}, install_from=published, env=pip_env)
    assert done.code == 1, done.log
    assert f"::error file={NEW},line=7," in done.log
    assert "has 9 lines" in done.summary
    assert set(done.outputs) == set(action["outputs"])
    assert (done.outputs["plans"], done.outputs["errors"]) == ("1", "1")

    # That is also planproof as a wheel with no extras, which costs too much to install twice.
    installed = tmp_path / "runner/planproof/bin/planproof"
    subprocess.run([installed, "install", "claude"], env=project.env, capture_output=True, check=True)
    assert (project.home / ".claude/agents/planproof-risk.md").is_file()
    assert (
        "needs the extra" in subprocess.run([installed, "mcp"], env=project.env, capture_output=True, text=True).stderr
    )


def test_a_plan_is_checked_at_the_merge_base_and_its_delivery_passes(job, project):
    project.commit({NEW: FINES, **DELIVERED})
    done = job({"fail-on": "warning"})
    assert (done.code, done.outputs["errors"], done.outputs["warnings"]) == (0, "0", "0"), done.log
    assert "later.py" not in done.summary
    assert project.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(("level", "code"), [("warning", 1), ("error", 0), ("never", 0)])
def test_a_promise_not_kept_is_a_warning(job, project, level, code):
    project.commit({NEW: FINES, "library/loans.py": DELIVERED["library/loans.py"], "library/extra.py": "X = 1\n"})
    done = job({"fail-on": level})
    assert done.code == code
    assert f"::warning file={NEW},line=5," in done.log
    assert "library/fines.py" in done.summary
    assert "library/extra.py" in done.summary


def test_a_plan_alone_owes_no_code(job, project):
    project.commit({NEW: FINES})
    assert job({"fail-on": "warning"}).code == 0


def test_an_unchanged_plan_counts_only_where_it_is_named(job, project):
    project.commit({"docs/notes.md": FALSE, "library/extra.py": "X = 1\n"})
    unnamed, named = job(), job({"plans": "docs/plans/renew.md", "fail-on": "warning"})
    assert (unnamed.code, unnamed.outputs["plans"]) == (0, "0")
    assert "no plan" in unnamed.summary
    assert (named.code, named.outputs["plans"]) == (1, "1")


def test_annotations_of_a_checkout_in_a_subfolder_name_its_own_files(job, project):
    project.commit({NEW: FALSE})
    assert f"::error file={NEW}," in job({"working-directory": "repo"}, root=project.root.parent).log


@pytest.mark.parametrize(
    ("rules", "level", "outcome", "code"),
    [
        (clean(), "error", "approved", 0),
        ([when("review", review(finding()))], "error", "revise", 1),
        ([when("review", review(finding(severity="important")))], "error", "revise", 0),
        ([when("review", review(finding(severity="important")))], "warning", "revise", 1),
        ([when("review", exit=1)], "error", "failed", 1),
    ],
)
def test_an_agent_reviews_the_code_against_the_plan(job, library, rules, level, outcome, code):
    library.project.commit({NEW: FINES, **DELIVERED})
    done = job({"agent": library.agent.play(*rules).spec, "fail-on": level})
    assert (done.outputs["outcome"], done.code) == (outcome, code), done.log
    assert f"Verdict: `{outcome}`" in done.summary
    assert "Fine late readers" in library.agent.requests("review")[0]["prompt"]
    assert ("file=library/loans.py,line=9" in done.log) == (outcome == "revise")
    assert (library.root / done.outputs["report"]).is_file()


def test_a_plan_alone_gets_one_round_and_no_edit(job, library):
    library.project.commit({NEW: FINES})
    done = job({"agent": library.agent.play(when("review", review(finding()))).spec})
    assert (done.outputs["outcome"], done.code) == ("revise", 1)
    assert {request["role"] for request in library.agent.requests()} == {"review"}
    assert library.project.git("status", "--porcelain") == ""


def test_a_plans_words_stay_words(job, project):
    name = "docs/plans/$(touch ran) <img src=x> @team.md"
    project.commit({name: FALSE})
    done = job()
    assert done.outputs["errors"] == "1"
    assert not re.search(r"(?<!\\)<img|(?<!`)@team", done.summary)
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("inputs", "said"),
    [({"fail-on": "sometimes"}, "fail-on"), ({"base": "x; touch ran"}, "fetch-depth"), ({"plans": "gone.md"}, "gone")],
)
def test_a_bad_input_is_named_even_under_never(job, project, inputs, said):
    done = job({"fail-on": "never", **inputs})
    assert done.code == 2
    assert re.search(f"::error.*{said}", done.log)
    assert not (project.root / "ran").exists()


def test_no_input_is_spliced_into_a_script(action):
    assert not any("${{" in step["run"] for step in action["runs"]["steps"])


def test_actionlint_passes_the_documented_workflows_and_sees_a_wrong_input(checkout, project):
    def lint(workflow):
        user.write(".github/workflows/plans.yml", workflow)
        return subprocess.run([tool("actionlint")], cwd=user.root, env=user.env, capture_output=True, text=True)

    user = Project(project.root.with_name("user"), project.home)
    user.write("planproof/action.yml", (checkout / "action.yml").read_text())
    blocks = re.findall(r"```yaml\n(.*?)```", (checkout / "docs/ci.md").read_text(), re.DOTALL)
    workflows = [block.replace("OWNER/planproof@REV", "./planproof") for block in blocks if "jobs:" in block]
    assert workflows
    for workflow in workflows:
        done = lint(workflow)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "fails-on" in lint(workflows[0].replace("fail-on", "fails-on")).stdout
