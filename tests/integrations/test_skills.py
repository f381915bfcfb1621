import re
import subprocess

import pytest
import yaml
from support.model_server import Say

from planproof.cli.group import COMMANDS, planproof
from planproof.integrations.plugin import FOLDER, plugin_files
from planproof.integrations.skills import SUBAGENTS, skill_files
from planproof.review.lenses import builtin_lenses
from planproof.review.options import load_preset


def front_matter(text):
    return yaml.safe_load(text.split("---\n")[1])


def run(programs, *argv, cwd):
    program, *args = map(str, argv)
    done = subprocess.run(
        [programs.bin / program, *args], cwd=cwd, env=programs.env, input="", capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_committed_plugin_has_not_drifted(checkout):
    paths = [path for top in (FOLDER, ".claude-plugin") for path in (checkout / top).rglob("*") if path.is_file()]
    committed = {path.relative_to(checkout).as_posix(): path.read_text("utf-8") for path in paths}
    assert committed == plugin_files(), "run `python -m planproof.integrations.plugin .`"


def test_the_subagents_are_the_teams_lenses_and_only_read():
    team, files = load_preset("team"), skill_files("plugin")
    assert {*SUBAGENTS} == {*team.lenses, *team.ui_lenses, "adversarial"}
    for lens in (lens for lens in builtin_lenses() if lens.name in SUBAGENTS):
        text = files[f"agents/{lens.name}.md"]
        assert lens.checklist in text
        assert front_matter(text)["tools"] == "Read, Grep, Glob"


def test_the_open_form_keeps_to_its_specification():
    for path, text in skill_files("agents").items():
        about = front_matter(text)
        assert set(about) == {"name", "description"}
        assert path == f"skills/{about['name']}/SKILL.md"
        assert len(about["description"]) <= 1024
        assert re.search(r"[\u4e00-\u9fff]", about["description"])
        assert not re.search(r"\$ARGUMENTS|ExitPlanMode|AskUserQuestion", text)


@pytest.mark.parametrize("form", ["plugin", "agents"])
def test_the_skills_name_only_commands_and_flags_that_exist(form):
    def flags_of(name):
        command = planproof.get_command(None, name)
        assert command, name
        return {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}

    for path, text in skill_files(form).items():
        commands = re.findall(r"`planproof (\w+)([^`]*)`", text)
        for name, rest in commands:
            assert {*re.findall(r"--[\w-]+", rest)} <= flags_of(name), (path, name)
        assert {*re.findall(r"--\w[\w-]*", text)} <= {flag for name in COMMANDS for flag in flags_of(name)}, path


def test_the_skills_ask_for_json_only_where_there_is_some():
    text = skill_files("agents")["skills/planproof-runs/SKILL.md"]
    names = re.findall(r"`(\w+)`", text.partition("`--format json` to ")[2].partition(". ")[0])
    assert {*names} == {"review", "plan", "status", "resume"}
    for name in names:
        (option,) = (option for option in planproof.get_command(None, name).params if option.name == "format")
        assert "json" in option.type.choices


def test_only_the_code_skill_goes_on_after_findings():
    going_on = [path for path, text in skill_files("plugin").items() if "- `revise` with" in text]
    assert going_on == ["skills/review-code/SKILL.md"]


@pytest.mark.parametrize("folder", [".", FOLDER])
def test_claude_code_validates_it(claude, checkout, project, folder):
    assert "passed" in run(claude, "claude", "plugin", "validate", "--strict", checkout / folder, cwd=project.root)


def test_claude_code_installs_it_from_the_marketplace(claude, model, checkout, project):
    run(claude, "claude", "plugin", "marketplace", "add", checkout, cwd=project.root)
    run(claude, "claude", "plugin", "install", "planproof@planproof", cwd=project.root)
    model.play(Say("Hello."))
    run(claude, "claude", "-p", "Hello", cwd=project.root)
    offered = model.requests[-1].text
    assert all(f"planproof:{name}" in offered for name in ("review-plan", "review-code", "draft-plan", *SUBAGENTS))
    assert "审查计划" in offered
    assert "planproof:review-background" not in offered  # only the user can start it


def test_claude_code_finds_what_install_wrote(claude, model, project):
    run(claude, "planproof", "install", "claude", cwd=project.root)
    model.play(Say("Hello."))
    run(claude, "claude", "-p", "/planproof-review-plan docs/plans/x.md", cwd=project.root)
    assert "The user's words: docs/plans/x.md" in model.requests[-1].text
    assert "planproof-adversarial" in model.requests[-1].text


@pytest.mark.parametrize("where", [("codex",), ("agents", "--project")])
def test_codex_lists_the_skills(codex, model, project, where):
    run(codex, "planproof", "install", *where, cwd=project.root)
    model.play(Say("Hello."))
    run(codex, "codex", "exec", "-s", "read-only", "Hello", cwd=project.root)
    for text in skill_files("agents").values():
        assert f"- {front_matter(text)['name']}:" in model.requests[-1].text
