"""The manual is true: its reference is current, and its shell examples work in a copy of examples/."""

import re
import runpy
import shlex
import shutil
from itertools import groupby
from pathlib import Path

import click
import pytest
from support import scripted
from support.scripted import Library, edit, finding, question, review, revision, when
from support.terminal import run_here

from planproof.cli.group import planproof
from planproof.settings import PARSERS, flag_name

ROOT = Path(__file__).parents[1]
EXAMPLE_PLAN = "docs/plans/refunds.md"
SHELL_BLOCK = re.compile(r"^ *```(?:sh|bash|shell|console)\n(.*?)^ *```", re.M | re.S)
AGENT_FLAGS = ("--agent", "--plan-with", "--review-with")


def planproof_commands(block):
    """The arguments of each planproof command in a block, wherever it stands in a pipeline."""
    lines = block.replace("\\\n", " ").splitlines()
    if prompted := [line.lstrip()[2:] for line in lines if line.lstrip().startswith("$ ")]:
        lines = prompted  # the other lines are output
    for line in filter(re.compile(r"\bplanproof ").search, lines):
        words = shlex.shlex(re.sub(r" [12]>", " >", line), posix=True, punctuation_chars=True)
        words.whitespace_split = True
        for is_operator, group in groupby(words, key=lambda word: not word.strip("();<>|&")):
            command = [*group]
            while command and re.match(r"\w+=", command[0]):
                command.pop(0)
            if not is_operator and command and Path(command[0]).name == "planproof":
                yield command[1:]


def examples():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        for number, block in enumerate(SHELL_BLOCK.findall(page.read_text(encoding="utf-8")), 1):
            if commands := [*planproof_commands(block)]:
                yield pytest.param(commands, id=f"{page.name}-{number}")
    for line in re.findall(r"^    (planproof .*)", (ROOT / "docs/cli.md").read_text(encoding="utf-8"), re.M):
        yield pytest.param([*planproof_commands(line)], id=line)


def parse(args):
    """The parameters of a command line. A usage error is raised."""
    command, context = planproof, None
    while True:
        if not (isinstance(command, click.Group) and args and not args[0].startswith("-")):
            return command.make_context(command.name, [*args], context).params
        context = click.Context(command, context, command.name, **command.context_settings)
        _, command, args = command.resolve_command(context, args)


def can_run(args, params):
    """Not a server, and nothing in it stands for the reader's own names."""
    is_placeholder = re.compile(r"\$|^(PLAN|RUN|FILE|DIR|REV|SPEC|NAME|URL|ID)\b|^(~|\.\.)?/").search
    named_runs = [run for run in (params.get("run"), *params.get("runs", ())) if run and run != "1"]
    return not (args[0] == "mcp" or named_runs or any(map(is_placeholder, args)))


def stop_a_run_for(args, params, library):
    """An example about a run presumes one that it can act on."""
    titles = ("The last day of a loan has no test", "Nothing limits renewals", "Fines are not mentioned")
    three_faults = when("review", review(*map(finding, titles)), round=1)
    edits = (edit(), edit(scripted.STEP, "Add three weeks.", ["R2"]), edit("the desk", "the counter", ["R3"]))
    mended = [
        three_faults,
        when("revise", revision(*edits)),
        when("review", review(R1="resolved", R2="resolved", R3="resolved")),
    ]
    if params.get("fix"):
        library.project.write("library/loans.py", scripted.LOANS + "RENEWALS = 1\n")
        library.agent.play(three_faults)
        assert run_here(library.project, "review", "code", "--agent", library.agent.spec).code == 1
        return
    flags = ["--write"] if args[0] == "undo" else []
    if params.get("answer"):
        rules = [when("review", review(questions=[question(), question("Is a fine waived for children?")]))]
    elif params.get("reply") or params.get("self_reviewed"):
        rules, flags = [], ["--agent", "host"]
    elif args[0] in ("resume", "dismiss"):
        rules, flags = [three_faults], ["--rounds", "1"]
    else:
        rules = mended
    library.project.write(scripted.PLAN_NAME, scripted.PLAN)
    library.agent.play(*rules)
    assert run_here(library.project, *library.review_args("--again", *flags)).code not in (2, 3)


@pytest.fixture
def shop(project):
    """examples/ with a past, beside the lending library, which the scripted replies quote."""
    shutil.copytree(ROOT / "examples", project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".planproof"))
    project.commit({"request.txt": "Let customers pay with a voucher.\n"})
    library = Library(project)
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return library


@pytest.mark.parametrize("commands", [*examples()])
def test_a_shell_example(shop, commands, monkeypatch):
    monkeypatch.chdir(shop.root)
    for words in commands:
        args = [re.sub(r"^.venv/examples", ".", word) for word in words]  # the README stands one folder further up
        try:
            params = parse(args)
        except click.exceptions.Exit:  # --help and --version
            continue
        if not can_run(args, params):
            continue
        if args[0] in ("status", "resume", "apply", "undo", "dismiss", "delete", "report"):
            stop_a_run_for(args, params, shop)
        if args[0] == "review" and EXAMPLE_PLAN not in params["targets"]:
            shop.project.write("shop/orders.py", shop.project.read("shop/orders.py") + "\nCURRENCY = 'EUR'\n")
        ran = run_with_the_scripted_agent(shop, args)
        assert ran.code != 2, f"planproof {shlex.join(args)}\n{ran.err}"


def run_with_the_scripted_agent(shop, args):
    drafts = [when(role, {"markdown": scripted.PLAN}) for role in ("draft", "judge", "baseline")]
    shop.agent.play(*drafts, when("review", review()), *(when(role, {}) for role in ("revise", "verify", "clarify")))
    if not {"--allow-run", "--allow-web", "--mcp-config"} & set(args):  # a `cmd:` agent would refuse those
        pairs = zip([None, *args], args, strict=False)
        args = [shop.agent.spec if flag in AGENT_FLAGS and word != "host" else word for flag, word in pairs]
        env = {"PLANPROOF_AGENT": shop.agent.spec} if args[0] in ("review", "plan") else {}
    else:
        env = {}
    ran = run_here(shop.project, *args, stdin=shop.project.read(EXAMPLE_PLAN), env=env)
    if "--background" in args:
        run_here(shop.project, "status", "--wait")
    return ran


def test_commands_are_found_in_any_part_of_a_line():
    block = "cat a | X=1 .venv/bin/planproof check - \\\n --strict 2>log && planproof plan 'a | b'  # planproof no\nls"
    assert [*planproof_commands(block)] == [["check", "-", "--strict"], ["plan", "a | b"]]


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/cli_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run `python scripts/cli_reference.py`"


def test_every_setting_is_described():
    table = (ROOT / "docs/settings.md").read_text(encoding="utf-8").partition("## Keys")[2]
    assert [key for key in PARSERS if f"`{flag_name(key)}`" not in table] == []
