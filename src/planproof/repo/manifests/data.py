"""Manifests that are data: JSON, TOML, XML and plain lists. Each reader fills in a Manifest from the file's text."""

import json
import re
from collections.abc import Iterable
from typing import Any

from planproof.repo.manifests.model import Manifest
from planproof.repo.patterns import lazy_pattern

_REQUIREMENT = lazy_pattern(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?\s*([<>=!~][^;#)\\]*)?(?:[;#@)\\]|$)")


def package_json(manifest: Manifest, text: str) -> None:
    data = json.loads(text)
    manifest.name = str(data.get("name", ""))
    manifest.scripts = _strings(data.get("scripts"))
    for key in ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies"):
        manifest.dependencies |= _strings(data.get(key))
    manifest.toolchain = _strings(data.get("engines"))
    members = data.get("workspaces") or []
    manifest.workspaces = list(members.get("packages", []) if isinstance(members, dict) else members)


def pnpm_workspace(manifest: Manifest, text: str) -> None:
    if listed := re.search(r"(?m)^packages:.*\n((?:\s*[-#].*\n?)+)", text):
        manifest.workspaces = re.findall(r"(?m)^\s*-\s*['\"]?([^'\"\s]+)", listed[1])


def composer_json(manifest: Manifest, text: str) -> None:
    data = json.loads(text)
    manifest.name = str(data.get("name", ""))
    manifest.scripts = _strings(data.get("scripts"))
    manifest.dependencies = _strings(data.get("require-dev")) | _strings(data.get("require"))
    if version := manifest.dependencies.pop("php", None):
        manifest.toolchain["php"] = version


def vcpkg_json(manifest: Manifest, text: str) -> None:
    for entry in json.loads(text).get("dependencies", []):
        details = {"name": entry} if isinstance(entry, str) else entry
        manifest.dependencies[details["name"]] = f">={details['version>=']}" if "version>=" in details else ""


def pyproject(manifest: Manifest, text: str) -> None:
    data = _toml(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    poetry, uv = tool.get("poetry", {}), tool.get("uv", {})
    manifest.name = project.get("name") or poetry.get("name", "")
    manifest.scripts = _strings(project.get("scripts")) | _strings(poetry.get("scripts"))
    manifest.workspaces = uv.get("workspace", {}).get("members", [])
    manifest.complete = bool(project or poetry) and "dependencies" not in project.get("dynamic", [])
    for listed in (
        data.get("build-system", {}).get("requires", []),
        uv.get("dev-dependencies", []),
        *data.get("dependency-groups", {}).values(),
        *project.get("optional-dependencies", {}).values(),
        project.get("dependencies", []),
    ):
        manifest.dependencies |= _requirements(it for it in listed if isinstance(it, str))
    for table in (*poetry.get("group", {}).values(), poetry):
        manifest.dependencies |= _versions(table.get("dev-dependencies")) | _versions(table.get("dependencies"))
    if version := manifest.dependencies.pop("python", None) or project.get("requires-python"):
        manifest.toolchain["python"] = str(version)


def requirements(manifest: Manifest, text: str) -> None:
    manifest.dependencies = _requirements(text.splitlines())


def pipfile(manifest: Manifest, text: str) -> None:
    data = _toml(text)
    manifest.dependencies = _versions(data.get("dev-packages")) | _versions(data.get("packages"))


def cargo_toml(manifest: Manifest, text: str) -> None:
    data = _toml(text)
    workspace = data.get("workspace", {})
    package = workspace.get("package", {}) | data.get("package", {})
    manifest.name = package.get("name", "")
    manifest.workspaces = workspace.get("members", [])
    if isinstance(version := package.get("rust-version"), str):
        manifest.toolchain["rust"] = f">={version}"
    for table in (*data.get("target", {}).values(), data, workspace):
        for key in ("build-dependencies", "dev-dependencies", "dependencies"):
            manifest.dependencies |= _versions(table.get(key))


def go_mod(manifest: Manifest, text: str) -> None:
    if module := re.search(r"(?m)^module\s+(\S+)", text):
        manifest.name = module[1]
    if version := re.search(r"(?m)^go\s+(\S+)", text):
        manifest.toolchain["go"] = version[1]
    for block, single in re.findall(r"(?m)^require\s*(?:\(([^)]*)\)|(.*))", re.sub(r"//.*", "", text)):
        manifest.dependencies |= dict(re.findall(r"(\S+)[ \t]+v(\S+)", block or single))


def version_catalog(manifest: Manifest, text: str) -> None:
    data = _toml(text)
    versions = _versions(data.get("versions"))
    for entry in data.get("libraries", {}).values():
        if isinstance(entry, str):
            group, name, version = [*entry.split(":"), ""][:3]
            manifest.dependencies[f"{group}:{name}"] = version
        else:
            given = entry.get("version", "")
            module = entry.get("module") or f"{entry['group']}:{entry['name']}"
            manifest.dependencies[module] = given if isinstance(given, str) else versions.get(given.get("ref"), "")


def pom_xml(manifest: Manifest, text: str) -> None:
    text = _uncommented(text)

    def value(tag: str, within: str) -> str:
        found = re.search(rf"<{re.escape(tag)}>\s*([^<]*?)\s*</", within)
        return found[1] if found else ""

    for entry in re.findall(r"(?s)<dependency>(.*?)</dependency>", text):
        entry = entry.partition("<exclusions>")[0]
        version = re.sub(r"\$\{(.+?)\}", lambda it: value(it[1], text), value("version", entry))
        manifest.dependencies[f"{value('groupId', entry)}:{value('artifactId', entry)}"] = version
    manifest.workspaces = re.findall(r"<module>\s*([^<\s]+)", text)
    manifest.complete = "<parent>" not in text
    for tag in ("maven.compiler.source", "maven.compiler.release", "java.version"):
        if value(tag, text)[:1].isdigit():
            manifest.toolchain["java"] = value(tag, text).removeprefix("1.")


def msbuild(manifest: Manifest, text: str) -> None:
    text = _uncommented(text)
    for attributes, child in re.findall(r"<Package(?:Reference|Version)\s([^>]*)>\s*(?:<Version>([^<]*))?", text):
        given = dict(re.findall(r'(\w+)="([^"]*)"', attributes))
        if name := given.get("Include") or given.get("Update"):
            manifest.dependencies[name] = given.get("Version", child)
    if version := re.search(r"<TargetFramework>net(\d+\.\d+)", text):
        manifest.toolchain[".net"] = version[1]


def _uncommented(xml: str) -> str:
    return re.sub(r"(?s)<!--.*?-->", "", xml)


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _strings(table: Any) -> dict[str, str]:
    return {name: str(value) for name, value in (table or {}).items()}


def _versions(table: Any) -> dict[str, str]:
    """Read `name = "1.2"` and `name = {version = "1.2"}`."""
    given = {name: it.get("version") if isinstance(it, dict) else it for name, it in (table or {}).items()}
    return {name: version if isinstance(version, str) else "" for name, version in given.items()}


def _requirements(lines: Iterable[str]) -> dict[str, str]:
    return {found[1]: (found[2] or "").strip() for found in map(_REQUIREMENT.match, lines) if found}
