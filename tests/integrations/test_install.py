import json

import pytest

SKILL = "skills/planproof-review-plan/SKILL.md"
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def actions(project, *args, **options):
    code, result = project.json("install", *args, **options)
    assert code == 0
    return {file["path"]: file["action"] for file in result["files"]}


@pytest.mark.parametrize("agent", ["claude", "codex", "agents"])
def test_it_shows_each_file_that_it_writes_and_removes_them_all(project, agent):
    shown = project.run("install", agent).stdout
    written = files(project.home)
    assert f".{agent}/{SKILL}" in written
    assert all(f"create    {project.home / name}" in shown for name in written)
    assert set(actions(project, agent).values()) == {"unchanged"}

    assert set(actions(project, agent, "--remove").values()) == {"remove"}
    assert list(project.home.iterdir()) == []


def test_a_dry_run_writes_nothing(project):
    assert set(actions(project, "claude", "--dry-run").values()) == {"create"}
    assert files(project.home) == {}


def test_a_project_gets_it_at_its_top_from_any_subfolder(project):
    project.write("src/a.py", "")
    actions(project, "claude", "--project", cwd=project.root / "src")
    assert "tools: Read, Grep, Glob" in project.read(".claude/agents/planproof-risk.md")
    assert files(project.home) == {}


def test_it_follows_an_agent_whose_folder_was_moved(project, tmp_path):
    actions(project, "codex", env={"CODEX_HOME": str(tmp_path / "moved")})
    assert (tmp_path / "moved" / SKILL).is_file()


@pytest.mark.parametrize(("indent", "line_end"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_the_users_settings_survive_byte_for_byte(project, indent, line_end):
    settings = {"model": "opus", "hooks": {"PreToolUse": [THEIRS], "Stop": [THEIRS]}, "env": {"GREETING": "你好"}}
    before = (json.dumps(settings, indent=indent, ensure_ascii=False) + "\n").replace("\n", line_end)
    project.write(".claude/settings.json", before)
    actions(project, "claude", "--project")
    theirs, ours = json.loads(project.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert (theirs, ours["matcher"]) == (THEIRS, "ExitPlanMode")
    actions(project, "claude", "--project", "--remove")
    assert files(project.root / ".claude") == {"settings.json": before.encode()}


def test_an_edited_skill_is_neither_replaced_nor_removed(project):
    actions(project, "agents")
    skill = project.home / ".agents" / SKILL
    edited = skill.read_text().replace("Do not implement", "Never implement")
    skill.write_text(edited)
    assert actions(project, "agents")[str(skill)] == "kept"
    assert actions(project, "agents", "--remove")[str(skill)] == "kept"
    assert files(project.home) == {f".agents/{SKILL}": edited.encode()}


def test_files_of_another_version_are_updated_or_removed(project, monkeypatch):
    from planproof.integrations import install

    retired = "skills/planproof-retired/SKILL.md"
    monkeypatch.setattr(install, "skill_files", lambda form: {SKILL: "Older words.\n", retired: "Gone since.\n"})
    for step in install.plan_steps("agents", None):
        install.take(step, project.home / ".agents")
    done = actions(project, "agents")
    assert [done[str(project.home / ".agents" / name)] for name in (SKILL, retired)] == ["update", "remove"]


@pytest.mark.parametrize("settings", ['{"model": ', "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": [1]}}'])
def test_broken_settings_stop_it_before_anything_is_written(project, settings):
    project.write(".claude/settings.json", settings)
    done = project.run("install", "claude", "--project")
    assert done.returncode == 2
    assert "does not hold valid settings" in done.stderr
    assert files(project.root / ".claude") == {"settings.json": settings.encode()}


def test_a_link_cannot_lead_it_out_of_the_project(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.root / ".claude").symlink_to(tmp_path / "elsewhere")
    done = project.run("install", "claude", "--project")
    assert done.returncode == 2
    assert "leaves the project" in done.stderr
    assert files(tmp_path / "elsewhere") == {}
