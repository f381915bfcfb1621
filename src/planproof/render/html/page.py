"""A template, its styles and its script as one file that can load nothing else."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from planproof import __version__
from planproof.render import wording
from planproof.render.plain import plain
from planproof.render.privacy import short_agent, short_name

CODE = re.compile(r"```[\w+-]*\n(.*?)\n?```|(?<!`)(``?)(?!`)([^\n]+?)(?<!`)\2(?!`)", re.S)


def render_page(
    template: str,
    context: Mapping[str, object],
    *,
    title: str,
    styles: Sequence[str],
    script: str,
    conceal: Callable[[str], str] = str,
) -> str:
    """The policy names the page's one style sheet and one script by their hashes, and allows nothing more."""
    environment = _environment()
    css, js = "".join(_asset(name) for name in ("base.css", *styles)), _asset(script)
    body = environment.get_template(template).render(context)
    allowed = f"style-src {_hash(css)}; script-src {_hash(js)}"
    return environment.get_template("page.html").render(
        policy=f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'",
        title=Markup(conceal(plain(escape(title)))),
        body=Markup(conceal(plain(body))),
        css=Markup(css),
        js=Markup(js),
    )


def load_templates() -> None:
    """Compiling them is most of the time that a first page takes."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def prose(text: str) -> Markup:
    """Text as it is, but for backticks, with which models and plans alike set code apart."""
    return Markup(CODE.sub(lambda match: f"<code>{match[1] or (match[3] or '').strip()}</code>", str(escape(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"prose": prose, "agent": short_agent, "name": short_name, "clip": wording.clip}
    environment.globals |= {"words": wording, "count": wording.count, "version": __version__}
    return environment


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
