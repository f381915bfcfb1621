"""Find a repository's manifests, and read each only when it is asked for."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property

from planproof.repo.base import Repo, parents
from planproof.repo.manifests import data, programs
from planproof.repo.manifests.model import Manifest
from planproof.repo.manifests.targets import Targets, read_justfile, read_makefile
from planproof.repo.patterns import lazy_pattern

_READERS: dict[str, tuple[str, Callable[[Manifest, str], None]]] = {
    "package.json": ("javascript", data.package_json),
    "pnpm-workspace.yaml": ("javascript", data.pnpm_workspace),
    "pyproject.toml": ("python", data.pyproject),
    "Pipfile": ("python", data.pipfile),
    "setup.py": ("python", programs.setup_py),
    "setup.cfg": ("python", data.setup_cfg),
    "*requirements*.txt": ("python", data.requirements),
    "go.mod": ("go", data.go_mod),
    "Cargo.toml": ("rust", data.cargo_toml),
    "pom.xml": ("java", data.pom_xml),
    "build.gradle": ("java", programs.gradle),
    "build.gradle.kts": ("java", programs.gradle),
    "*.versions.toml": ("java", data.version_catalog),
    "*.csproj": ("csharp", data.msbuild),
    "*.fsproj": ("csharp", data.msbuild),
    "packages.config": ("csharp", data.msbuild),
    "Directory.*.props": ("csharp", data.msbuild),
    "CMakeLists.txt": ("cpp", programs.cmake),
    "conanfile.*": ("cpp", programs.conanfile),
    "vcpkg.json": ("cpp", data.vcpkg_json),
    "Gemfile": ("ruby", programs.gemfile),
    "*.gemspec": ("ruby", programs.gemfile),
    "composer.json": ("php", data.composer_json),
    "Package.swift": ("swift", programs.package_swift),
    "Podfile": ("swift", programs.gemfile),
}
_VERSION_FILES = (
    *(".nvmrc", ".tool-versions", "global.json", "rust-toolchain", "rust-toolchain.toml"),
    *(f".{tool}-version" for tool in ("node", "python", "ruby", "java", "swift", "go")),
)
_TARGET_FILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile", ".justfile")}
_ENDINGS = (
    *(pattern.rpartition("*")[2] for pattern in _READERS if not pattern.endswith("*")),
    *(name for names in _TARGET_FILES.values() for name in names),
    "conanfile.py",
)
_BORROWED = lazy_pattern(r"(^|/)(node_modules|vendor|third_party)/")


def _reader(path: str) -> tuple[str, Callable[[Manifest, str], None]] | None:
    name = path.rpartition("/")[2]
    if path.endswith(f"requirements/{name}") and name.endswith(".txt"):
        name = "requirements.txt"
    return _READERS.get(name) or next(
        (it for key, it in _READERS.items() if "*" in key and fnmatchcase(name, key)), None
    )


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


class Manifests:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._manifests: dict[str, Manifest] = {}
        self._targets: dict[str, Targets] = {}

    @cached_property
    def _candidates(self) -> list[str]:
        found = [path for path in self._repo.files if path.endswith(_ENDINGS) and not _BORROWED.search(path)]
        return sorted(found, key=lambda path: (path.count("/"), path))

    @cached_property
    def all(self) -> list[Manifest]:
        """Every manifest, the shallowest first."""
        return [manifest for path in self._candidates if (manifest := self.read(path))]

    @cached_property
    def version_files(self) -> list[Manifest]:
        """The files at the top that choose a release of the language."""
        found = [Manifest(path, "") for path in _VERSION_FILES if path in self._repo.files]
        for manifest in found:
            data.version_file(manifest, self._repo.read(manifest.path) or "")
        return found

    def named(self, name: str) -> list[Manifest]:
        """The manifests with this file name, the shallowest first."""
        return [manifest for path in self._with_name(name) if (manifest := self.read(path))]

    def nearest(self, name: str, folder: str) -> Manifest | None:
        """The manifest that a package manager started in `folder` would use."""
        places = [f"{it}/{name}" for it in (folder, *parents(folder)) if it]
        return next(filter(None, map(self.read, [*places, name])), None)

    def members(self, root: Manifest) -> list[Manifest]:
        """The packages of a workspace."""
        above = f"{root.folder}/" if root.folder else ""
        pnpm = self.read(f"{above}pnpm-workspace.yaml")
        patterns = [above + str(it).removeprefix("./").rstrip("/") for it in (pnpm or root).workspaces]
        siblings = self.named(root.path.rpartition("/")[2])
        return [it for it in siblings if it is not root and any(fnmatchcase(it.folder, p) for p in patterns)]

    def read(self, path: str) -> Manifest | None:
        if path not in self._manifests:
            reader = _reader(path) if path in self._repo.files else None
            if reader is None:
                return None
            manifest = self._manifests[path] = Manifest(path, reader[0])
            text = self._repo.read(path)
            try:
                reader[1](manifest, re.sub(r"\r\n?", "\n", text or ""))
                manifest.complete &= text is not None
            except (ValueError, TypeError, AttributeError, KeyError, RecursionError):  # not the shape it should have
                manifest.complete = False
        return self._manifests[path]

    def targets(self, tool: str, folder: str) -> Targets | None:
        """The targets that `make` or `just` would offer in a folder. Only just looks in the folders above."""
        folders = [folder, *parents(folder), ""] if tool == "just" else [folder]
        places = (f"{it}/{name}".lstrip("/") for it in folders for name in _TARGET_FILES[tool])
        path = next((it for it in places if it in self._repo.files), None)
        return self.read_targets(tool, path) if path else None

    def all_targets(self, tool: str) -> list[Targets]:
        return [self.read_targets(tool, path) for name in _TARGET_FILES[tool] for path in self._with_name(name)]

    def read_targets(self, tool: str, path: str) -> Targets:
        if path not in self._targets:
            self._targets[path] = (read_makefile if tool == "make" else read_justfile)(self._repo, path)
        return self._targets[path]

    def _with_name(self, name: str) -> list[str]:
        return [path for path in self._candidates if path.rpartition("/")[2] == name]
