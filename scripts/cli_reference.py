"""Write docs/cli.md from the commands' own --help: `python scripts/cli_reference.py`."""

from collections.abc import Iterator
from pathlib import Path

import click

from planproof.cli.group import planproof

PAGE = Path(__file__).parents[1] / "docs" / "cli.md"
WIDTH = 100

INTRODUCTION = """\
# Commands

<!-- Written by scripts/cli_reference.py. Change that, or the commands' help, and run it. -->

Results go to standard output and progress to standard error. Most flags can also be [settings](settings.md).

## Exit codes

| Code | Meaning |
|---|---|
| 0 | It passed (`approved`, `checked` or `accepted`) and your file holds that text, or the command did its job |
| 1 | It did not pass (`revise`, `unverified` or `abandoned`), or the revision that passed is not written yet |
| 2 | Wrong usage or unreadable input. One line gives the cause and the remedy |
| 3 | `failed`: no review could be had |
| 4 | `needs_input`: a question or a deadlock waits for you |
| 5 | `waiting`: tasks wait for the host |
| 6 | `status --timeout` ran out while the run was still going |
| 130 | Interrupted. `resume` goes on |
| 141 | The reader of the output went away |

## When a run needs you

planproof asks only when standard input, output and error are all a terminal, and never under `--no-input` or
`--background`. Otherwise the run stops and prints the command that goes on. So does Ctrl-D at a question.

| On a terminal it asks for | Elsewhere |
|---|---|
| an answer, by number or in your own words | `resume --answer Q1=2` |
| a ruling at a deadlock, a stall or the cap | `resume --rule R1=planner`, `--more-rounds 2`, `--accept`, `--abandon` |
| a retry or another agent after a failed call | `resume`, `resume --review-with codex`, `resume --wait` |
| a new reviewer, when its conversation is lost | `resume --respawn` |
| the edits to write: all, none, or edit by edit | `--write`, `--no-write`, `apply --dry-run`, `apply --only 1,3` |
| a path, when there is nothing to review | `review PLAN.md` |
| leave to delete runs | `delete --yes` |
"""


def sections(context: click.Context) -> Iterator[str]:
    heading = "##" if context.parent is None or context.parent.parent is None else "###"
    help = "\n".join(line.rstrip() for line in context.get_help().splitlines())
    yield f"{heading} {context.command_path}\n\n```text\n{help}\n```\n"
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from sections(click.Context(command, context, name))


def page() -> str:
    top = click.Context(planproof, info_name="planproof", terminal_width=WIDTH, **planproof.context_settings)
    return "\n".join([INTRODUCTION, *sections(top)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
