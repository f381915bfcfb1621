"""The entry point: help, errors, streams and completion."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import click
import pytest
from support.project import PLANPROOF, need
from support.scripted import clean
from support.terminal import run_here

from planproof import __version__
from planproof.cli import options
from planproof.cli.group import COMMANDS, dispatch, planproof
from planproof.cli.shortcut import shortcut
from planproof.errors import PlanproofError
from planproof.review.result import Outcome
from planproof.settings import PARSERS


def test_the_version(cli):
    assert cli("--version").out == f"planproof {__version__}\n"


def test_help_has_the_everyday_commands_first(cli):
    ran = cli("--help", env={"COLUMNS": "80"})
    listed = [
        line.split()[0]
        for line in ran.out.partition("Everyday:")[2].splitlines()
        if line[2:3].isalpha() and line.startswith("  ")
    ]
    assert (ran.code, listed[:3]) == (0, ["review", "check", "plan"])
    assert set(COMMANDS) <= set(listed)


def test_every_setting_has_a_flag():
    context = click.Context(planproof)
    flags = {param.name for name in COMMANDS for param in planproof.get_command(context, name).params}
    assert set(PARSERS) - flags == {"auto_review", "auto_review_preset"}


def test_the_outcomes_on_offer_are_those_of_a_result():
    assert set(options.OUTCOMES) == set(get_args(Outcome))


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["reveiw"], "Did you mean `planproof review`?"),
        (["docs/plans/renew.md"], "`planproof review docs/plans/renew.md`"),
        (["review", "--round", "2"], "--rounds"),
        (["review", "--rounds", "0"], "--rounds cannot be '0'"),
        (["review", "--format", "xml"], "See `planproof review --help`"),
        (["review", "--preset", "nope"], "standard"),
        (["review", "--agent", "nope"], "no agent 'nope'"),
        (["review", "absent\n\x1b[2J.md"], "absent"),
        (["plan"], "REQUEST"),
        (["plan", " "], "empty"),
        (["resume", "--answer", "yes"], "is not Q1=TEXT"),
        (["resume", "--accept", "--abandon"], "contradict"),
        (["resume"], "no run"),
        (["status", "nope"], "no run"),
        (["apply", "--only", "3-1"], "1,3-5"),
        (["dismiss", "R1"], "--reason"),
        (["dismiss", "R1", "--reason", " "], "empty"),
        (["delete"], "--all"),
        (["report", "--all", "--out", "x.html"], "--all"),
        (["list", "--repo", "absent"], "no such folder"),
    ],
)
def test_wrong_usage_is_one_line(library, cli, args, said):
    ran = cli(*args)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert said.lower() in ran.err.lower()
    assert "\x1b" not in ran.err


def start(project, *args, **streams):
    return subprocess.run([*PLANPROOF, *args], cwd=project.root, env=project.env, stderr=subprocess.PIPE, **streams)


def test_a_closed_pipe_is_quiet_and_is_no_verdict(project):
    reading, writing = os.pipe()
    os.close(reading)
    done = start(project, "config", "--all", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_disk_is_one_line(project):
    with Path("/dev/full").open("w") as full:
        done = start(project, "config", "--all", stdout=full)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"No space left" in done.stderr


def test_text_that_the_encoding_cannot_hold_is_escaped(project):
    done = project.run("config", "get", "goal", env={"PYTHONIOENCODING": "ascii", "PLANPROOF_GOAL": "续借"})
    assert (done.returncode, done.stdout) == (0, "\\u7eed\\u501f\n")


@pytest.mark.parametrize("args", [["--help"], ["check", "docs/plans/renew.md"], ["hook"]])
def test_the_quick_commands_load_nothing_heavy(library, project, args):
    done = project.run(*args, stdin="{}", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "planproof.cli" in loaded
    assert ("click" in loaded) == (args == ["--help"])
    assert not loaded & {"pydantic", "anyio", "rich.console", "jinja2"}


def complete(cli, line):
    words = {"_PLANPROOF_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    return [row.partition(",")[2] for row in cli(env=words).out.split()]


def test_completion_offers_commands_presets_and_runs(library, cli):
    library.agent.play(*clean())
    run = cli(*library.review_args("--format", "json")).json["run"]
    assert complete(cli, "planproof re") == ["review", "resume", "report"]
    assert complete(cli, "planproof review --preset c") == ["converge", "cross"]
    assert complete(cli, "planproof review --lens ri") == ["risk"]
    assert complete(cli, "planproof config set max-c") == ["max-calls", "max-cost"]
    assert complete(cli, "planproof status 2") == [run]
    assert complete(cli, "planproof status --repo absent 2") == []


def test_the_completion_script_works_in_bash(project):
    wrapper = project.bin / "planproof"
    wrapper.write_text(f'#!/bin/sh\nexec {sys.executable} -m planproof "$@"\n')
    wrapper.chmod(0o755)
    (project.bin / "env").symlink_to(shutil.which("env"))
    script = 'eval "$(planproof completion bash)"; COMP_WORDS=(planproof dis); COMP_CWORD=1; '
    script += '_planproof_completion planproof; echo "${COMPREPLY[@]}"'
    bash = need(shutil.which("bash"), "bash")
    assert subprocess.run([bash, "-c", script], env=project.env, capture_output=True).stdout == b"dismiss\n"


def test_a_caller_keeps_its_own_garbage_collection(project):
    before = gc.get_threshold(), gc.get_freeze_count()
    assert run_here(project, "--version").code == 0
    assert (gc.get_threshold(), gc.get_freeze_count()) == before


@pytest.mark.parametrize(
    ("words", "is_plain"),
    [
        ("plan.md", True),
        ("--format json plan.md --at HEAD --repo .", True),
        ("plan.md gone.md --format text --format json", True),
        ("plan.md --at --verbose", True),
        ("plan.md --stdin-filename x.md", True),
        ("", True),
        ("plan.md --at", False),
        ("plan.md --format=json", False),
        ("plan.md --format yaml", False),
        ("plan.md --repo plan.md", False),
        ("plan.md --verbose", False),
        ("-- plan.md", False),
    ],
)
def test_the_shortcut_for_check_does_what_click_would(project, monkeypatch, capsys, words, is_plain):
    project.commit({"plan.md": "# Plan\n\n- Modify: `src/gone.py`\n", "src/app.py": ""})
    monkeypatch.chdir(project.root)
    args = ["check", *words.split()]

    def outcome(command):
        try:
            return command(), capsys.readouterr()
        except PlanproofError as error:
            return str(error)

    assert bool(shortcut(args)) == is_plain
    if is_plain:
        assert outcome(shortcut(args)) == outcome(lambda: dispatch(args))
