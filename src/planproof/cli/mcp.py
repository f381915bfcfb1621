"""`planproof mcp`"""

from importlib.util import find_spec
from pathlib import Path

import click

from planproof.errors import PlanproofError


@click.command()
@click.option("--repo", type=click.Path(path_type=Path), metavar="DIR", help="The repository. Default: this one.")
def command(repo: Path | None) -> None:
    """Serve planproof's tools to an MCP client.

    The tools are check, review, plan, status and resume, on standard input and output.
    """
    if find_spec("mcp") is None:
        raise PlanproofError(
            "the MCP server needs the extra `mcp`. In planproof's checkout, run `pip install '.[mcp]'`."
        )
    from planproof.integrations.server import serve
    from planproof.repo import open_repo

    serve(open_repo(repo).root)
