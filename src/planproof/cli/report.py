import os
import sys
from pathlib import Path
from typing import Any

import click

from planproof.cli import options
from planproof.cli.screen import can_ask, emit, say
from planproof.errors import PlanproofError
from planproof.files import write_atomic
from planproof.render.plain import plain


@click.command()
@options.run_argument
@click.option(
    "--out",
    type=click.Path(path_type=Path, allow_dash=True, readable=False),
    metavar="FILE",
    help="Write a copy to this file or folder; - is standard output.",
)
@click.option("--all", "everything", is_flag=True, help="Open an index of the repository's plans instead.")
@click.option("--no-open", is_flag=True, help="Only print the path, even on a terminal.")
@options.format_option("html", "markdown")
@options.place
def command(run: str | None, out: Path | None, everything: bool, no_open: bool, format: str, **place: Any) -> None:
    """Open a run's report, or save it to send on.

    The report is one HTML file that needs nothing else. Its path is printed, and on a terminal a browser opens it.
    `--format markdown` prints a short form for a pull request.
    """
    if everything and (run or out or format != "html"):
        raise click.UsageError("--all writes one page that links to the runs, so it takes no RUN, --out or --format")
    if out or format == "markdown":
        _export(run, out, format, place)
        return
    from planproof.api.gallery import write_gallery
    from planproof.api.managing import write_report

    page = write_gallery(**place) if everything else write_report(run, **place)
    emit(plain(str(page)))
    if not no_open and can_ask():
        _open_in_browser(page)


def _export(run: str | None, out: Path | None, format: str, place: dict[str, Any]) -> None:
    from planproof.api.managing import load_record
    from planproof.render.report import render_report
    from planproof.render.summary import render_markdown
    from planproof.repo import open_repo

    record = load_record(run, **place)
    text = render_report(record) if format == "html" else render_markdown(record)
    if out is None or str(out) == "-":
        sys.stdout.buffer.write(text.removesuffix("\n").encode(errors="replace") + b"\n")  # the page says it is UTF-8
        return
    if out.is_dir():
        out /= f"{record.result.run}.{'html' if format == 'html' else 'md'}"
    root = open_repo(place["repo"]).root
    if out.resolve() in [(root / file.name).resolve() for file in record.files]:
        raise PlanproofError(f"{out} is a file that the run reviewed. Give --out another name.")
    if out.exists() and not out.is_file():
        out.write_bytes(text.encode(errors="replace"))  # a pipe or a device cannot be replaced
    else:
        write_atomic(out, text.encode(errors="replace"))
    emit(plain(str(out)))


def _open_in_browser(page: Path) -> None:
    """With no desktop, Python would start a text browser in this very terminal."""
    import webbrowser

    desktop = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if not (desktop and webbrowser.open(page.resolve().as_uri())):
        say("No browser could be opened here. Open that file yourself, or copy it with --out.")
