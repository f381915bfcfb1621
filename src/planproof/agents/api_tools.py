"""All that an API model can do: read, search and list the repository's files, less its secrets."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError, validate_call

from planproof.files import read_if_there
from planproof.repo import open_repo
from planproof.repo.base import as_text

SECRET = re.compile(
    r"(^|/)(\.env(?!\.(example|sample|template)$)(\.[^/]*)?|[^/]+\.env|\.envrc|\.netrc|\.npmrc|\.pypirc|\.pgpass"
    r"|\.htpasswd|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)|(credentials|secrets?)(\.(json|ya?ml|toml|ini))?"
    r"|[^/]*\.(pem|key|p12|pfx|jks|keystore|tfvars|tfstate)|\.(ssh|aws|gnupg)/.*)$",
    re.IGNORECASE,
)
MOST_CHARACTERS = 40_000
LONGEST_LINE = 2_000
MOST_MATCHES = 100
LARGEST_SEARCHED = 2 << 20


class Tools:
    """The docstrings of the three tools are their descriptions for the model."""

    def __init__(self, root: Path, readable: Iterable[Path] = ()) -> None:
        self.repo = open_repo(root)
        self.readable = {os.path.normpath(self.repo.root / path) for path in readable}
        self.by_name: dict[str, Callable[..., str]] = {
            tool.__name__: tool for tool in (self.read_file, self.search, self.list_files)
        }

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        """A mistake is told to the model, which can try again."""
        if name not in self.by_name:
            return f"There is no tool {name}. The tools are {', '.join(self.by_name)}."
        try:
            return validate_call(self.by_name[name])(**arguments)
        except ValidationError as error:
            return "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())

    def read_file(self, path: str, start_line: int = 1) -> str:
        """Read a file of the repository, with line numbers. A long one comes in parts: go on with start_line."""
        spelled = os.path.normpath(self.repo.root / path)
        if spelled in self.readable:
            text = as_text(read_if_there(Path(spelled)))
        else:
            name = self.repo.relative(spelled)
            text = self.repo.read(name) if name and self._may_read(name) else None
        if text is None:
            return f"Cannot read {path}: it is missing, binary, ignored, secret or outside the repository."
        lines = enumerate(text.removesuffix("\n").split("\n"), 1)
        numbered = (f"{number}\t{line.rstrip()[:LONGEST_LINE]}" for number, line in lines if number >= start_line)
        return _bounded(numbered, "Go on with start_line.") or "The file has no such line."

    def search(self, text: str, glob: str = "*") -> str:
        """Find the lines that hold this text (not a regex, any case), in the files whose path fits the glob."""
        matches = list(islice(self._matches(text.lower(), glob), MOST_MATCHES + 1))
        if len(matches) > MOST_MATCHES:
            matches[-1] = "[There are more. Narrow the text or the glob.]"
        return "\n".join(matches) or "No match."

    def list_files(self, glob: str = "*") -> str:
        """List the files whose path fits the glob, such as src/* or *.py. A star also crosses folders."""
        return _bounded(self._fitting(glob), "Narrow the glob.") or "No file fits."

    @cached_property
    def _listed(self) -> list[str]:
        return sorted(name for name in self.repo.files if not SECRET.search(name))

    def _may_read(self, name: str) -> bool:
        """Under both of its names, or a harmless-looking symlink would open a secret."""
        target = self.repo.relative(os.path.realpath(self.repo.root / name))
        return all(path and path in self.repo.files and not SECRET.search(path) for path in (name, target))

    def _fitting(self, glob: str) -> list[str]:
        glob = posixpath.normpath(glob.replace("**/", "*") or ".")
        patterns = ["*"] if glob == "." else [glob, f"{glob}/*", f"*/{glob}"]
        return [name for name in self._listed if any(fnmatchcase(name, pattern) for pattern in patterns)]

    def _matches(self, needle: str, glob: str) -> Iterator[str]:
        for name, data in self.repo.read_many(self._fitting(glob), LARGEST_SEARCHED):
            content = as_text(data)
            if content and needle in content.lower() and self._may_read(name):
                for number, line in enumerate(content.split("\n"), 1):
                    if needle in line.lower():
                        yield f"{name}:{number}: {line.strip()[:300]}"


def _bounded(lines: Iterable[str], how_to_go_on: str) -> str:
    kept, size = [], 0
    for line in lines:
        size += len(line) + 1
        if size > MOST_CHARACTERS:
            kept.append(f"[There is more. {how_to_go_on}]")
            break
        kept.append(line)
    return "\n".join(kept)
