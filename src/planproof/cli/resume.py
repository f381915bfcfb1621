from functools import partial
from typing import Any

import click

from planproof.cli import options
from planproof.cli.options import flag
from planproof.cli.screen import read_stdin


def _pairs(_ctx: click.Context, param: click.Parameter, items: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for item in items:
        id, _, text = (part.strip() for part in item.partition("="))
        if not (id and text):
            raise click.BadParameter(f"{item[:60]!r} is not {param.metavar}")
        if id.upper() in pairs:
            raise click.BadParameter(f"{id} is given twice")
        pairs[id.upper()] = text
    return pairs


@click.command(cls=options.SectionedCommand)
@options.run_argument
@flag(
    "What",
    "--answer",
    "Q1=TEXT",
    "Answer a question, in words or with an option's number. Repeatable.",
    multiple=True,
    callback=_pairs,
)
@flag(
    "What",
    "--rule",
    "R1=RULING",
    "Settle a dispute: planner, reviewer, or your own words. Repeatable.",
    multiple=True,
    callback=_pairs,
)
@flag("What", "--more-rounds", "N", "Allow this many more rounds.", type=click.IntRange(1, 100))
@flag("What", "--accept", None, "Take it as it is, open findings and all.")
@flag("What", "--abandon", None, "Give it up.")
@flag("What", "--note", "TEXT", "Tell the reviewer what you did about its findings.")
@flag("What", "--wait", None, "Wait until a usage limit ends, then go on.")
@flag(
    "What",
    "--reply",
    "N=JSON",
    "Answer the Nth task without writing its reply file. N=- reads standard input. Repeatable.",
    multiple=True,
    callback=_pairs,
)
@flag("What", "--self-reviewed", None, "The host answered the review tasks itself, so they were not independent.")
@options.agents
@options.limits
@options.write
@options.fixing
@options.permissions
@options.output
@options.place
def command(run: str | None, answer: dict[str, str], rule: dict[str, str], reply: dict[str, str], **flags: Any) -> None:
    """Go on with a run that paused, failed or was interrupted.

    The run keeps its flags unless you give others, and no finished call is paid for again. On a terminal it asks what
    it needs to know. RUN is a name, the start of one, or a number from `list`; by default the newest that can go on.

    \b
      planproof resume --answer Q1=2
      planproof resume --rule R1=reviewer --more-rounds 1
      planproof resume --note "added the missing test"
      planproof resume --fix
    """
    from planproof.api.reviewing import resume
    from planproof.cli.driving import Driver

    for ending, other in (("abandon", "accept"), ("abandon", "more_rounds"), ("accept", "more_rounds")):
        if flags[ending] and flags[other]:
            raise click.UsageError(f"--{ending} and --{other.replace('_', '-')} contradict each other. Give one.")
    driver = Driver(answers=answer or None, rulings=rule or None, **flags)
    if reply:
        run = _hand_in(run, reply, driver.place)
    driver.finish(driver.start(partial(resume, run)))


def _hand_in(run: str | None, replies: dict[str, str], place: dict[str, Any]) -> str:
    from planproof.integrations.replies import hand_in

    piped = [number for number, text in replies.items() if text == "-"]
    if piped[1:]:
        raise click.UsageError("Standard input holds one reply, so only one --reply can be -")
    read = {number: read_stdin("reply").decode("utf-8-sig", errors="replace") for number in piped}
    return hand_in(run, replies | read, **place)
