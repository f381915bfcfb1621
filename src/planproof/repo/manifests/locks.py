"""Lock files. They are large, so none is parsed: each is searched for the one package that a claim names."""

import re

from planproof.repo.base import Repo, parents
from planproof.repo.manifests.model import Manifest

_VERSION = r"v?(\d[\w.+-]*)"
_TOML = rf'name = "NAME"\s+version = "{_VERSION}'
_NPM = rf'"(?:[^"\n]*node_modules/)?NAME":\s*\{{[^{{}}]*?"version":\s*"{_VERSION}'
_AT = rf"(?<![\w@.-])(?<!\w/)NAME[@/]{_VERSION}"
_ENTRIES = {
    "javascript": {
        "package-lock.json": _NPM,
        "npm-shrinkwrap.json": _NPM,
        "pnpm-lock.yaml": _AT,
        "bun.lock": _AT,
        "yarn.lock": rf'(?m)^"?NAME@.*\s+version:? "?{_VERSION}',
    },
    "python": {
        **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock"), _TOML),
        "Pipfile.lock": rf'"NAME":\s*\{{[^{{}}]*"version":\s*"=={_VERSION}',
    },
    "go": {"go.sum": rf"(?m)^(?:\S+/)?NAME(?:/v\d+)? {_VERSION} "},
    "rust": {"Cargo.lock": _TOML},
    "java": {"gradle.lockfile": rf"(?m)(?:^|:)NAME:{_VERSION}"},
    "csharp": {"packages.lock.json": rf'"NAME":\s*\{{[^{{}}]*"resolved":\s*"{_VERSION}'},
    "ruby": {"Gemfile.lock": rf"(?m)^    NAME \({_VERSION}"},
    "php": {"composer.lock": rf'"name":\s*"(?:[\w.-]+/)?NAME",\s*"version":\s*"{_VERSION}'},
    "swift": {
        "Package.resolved": rf'"(?:identity|package)"\s*:\s*"NAME"[^}}]*"version"\s*:\s*"{_VERSION}',
        "Podfile.lock": rf"(?m)^  - NAME \({_VERSION}",
    },
}


class Locks:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._texts: dict[str, str] = {}
        self._found: dict[tuple[str, str], list[str]] = {}

    def find(self, manifest: Manifest, name: str) -> tuple[str, list[str]] | None:
        """The lock file that serves a manifest and the versions of a package in it, if it has that package."""
        for folder in (manifest.folder, *parents(manifest.folder), ""):
            for file, entry in _ENTRIES.get(manifest.language, {}).items():
                path = f"{folder}/{file}".lstrip("/")
                if path in self._repo.files and (versions := self._versions(path, entry, name)):
                    return path, versions
        return None

    def _versions(self, path: str, entry: str, name: str) -> list[str]:
        if (path, name) not in self._found:
            if path not in self._texts:
                self._texts[path] = (self._repo.read(path) or "").lower().replace("\r", "\n")
            text, parts = self._texts[path], re.split(r"[-_]", name.lower())
            pattern = entry.replace("NAME", "[-_]".join(map(re.escape, parts)))
            found = re.findall(pattern, text) if all(part in text for part in parts) else []
            self._found[path, name] = list(dict.fromkeys(found))
        return self._found[path, name]
