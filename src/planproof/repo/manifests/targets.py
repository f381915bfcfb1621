"""The targets of a Makefile or a justfile, read without running it."""

import posixpath
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from planproof.repo.base import Repo

_MAKE_RULE = r"(?m)^(?!\t) *((?:[^\s:=#$][^\n:=#$]*|\$[({][^\n)}]*[)}] *)++)::?(?![:=])(.*)"
_MAKE_VALUE = r"(?m)^(?:export +)?(\w+)[ \t]*[:?+]?=(.*)"
_MAKE_INCLUDE = r"(?m)^ *[-s]?include[ \t]+([^#\n]+)"
_VARIABLE = r"\$[({]([^)}]*)[)}]"
_JUST_RECIPE = r"(?m)^(?:(?:alias|mod\??) +([\w-]+)|@?([A-Za-z_][\w-]*)(?: [^\n]*?)?:(?!=)(?:\s|$|\w))"
_JUST_IMPORT = r"(?m)^import\?? +['\"]([^'\"]+)"


@dataclass(eq=False, repr=False)
class Targets:
    path: str
    names: set[str] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)  # from `%` rules and computed names
    complete: bool = True  # False where it includes what cannot be read, or makes rules as it runs

    def may_have(self, name: str) -> bool:
        return not self.complete or name in self.names or any(fnmatchcase(name, it) for it in self.patterns)


def read_makefile(repo: Repo, path: str) -> Targets:
    targets = Targets(path)
    text = _with_included(repo, targets, _MAKE_INCLUDE)
    values: dict[str, str] = {}
    for name, value in re.findall(_MAKE_VALUE, text):
        values[name] = f"{values.get(name, '')} {value}".strip()

    def expand(variable: re.Match[str]) -> str:
        value = values.get(variable[1], "$")
        return "%" if "$" in value else value

    for names, _ in re.findall(_MAKE_RULE, text):
        for name in re.sub(_VARIABLE, expand, names).split():
            if name == ".DEFAULT" or "%" in name:
                targets.patterns.add("*" if name == ".DEFAULT" else name.replace("%", "*"))
            elif not name.startswith("."):
                targets.names.add(name)
    targets.complete &= not re.search(r"(?m)^(?!\t).*\$[({]eval\b", text)
    return targets


def read_justfile(repo: Repo, path: str) -> Targets:
    targets = Targets(path)
    text = _with_included(repo, targets, _JUST_IMPORT)
    rules = re.sub(r"(?m)^(?!alias ).*:=.*", "", text)
    targets.names = {other or recipe for other, recipe in re.findall(_JUST_RECIPE, rules)}
    targets.patterns = {f"{module}::*" for module in re.findall(r"(?m)^mod\?? +([\w-]+)", text)}
    targets.complete &= not re.search(r"(?m)^set +fallback", text)
    return targets


def _with_included(repo: Repo, targets: Targets, directive: str) -> str:
    """The file's text and that of all it includes, with continued lines joined."""
    queue, texts = [targets.path], []
    for path in queue:
        text = repo.read(path)
        if text is None:
            targets.complete &= posixpath.basename(path).startswith(".env")  # which holds only variables
            continue
        texts.append(text.replace("\r\n", "\n").replace("\\\n", " "))
        for name in " ".join(re.findall(directive, texts[-1])).split():
            # Make looks beside the first file, and just beside the one that imports.
            places = [posixpath.normpath(posixpath.join(posixpath.dirname(it), name)) for it in (targets.path, path)]
            matches = [it for it in repo.files if fnmatchcase(it, places[0])] if "*" in name else []
            queue += [it for it in matches or [next(filter(repo.exists, places), places[0])] if it not in queue]
    return "\n".join(texts)
