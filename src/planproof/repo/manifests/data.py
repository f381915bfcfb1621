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
    tool, _, version = str(data.get("packageManager", "")).partition("@")
    if version:
        manifest.toolchain[tool] = version.partition("+")[0]
    members = data.get("workspaces") or []
    manifest.workspaces = list(members.get("packages", []) if isinstance(members, dict) else members)


def pnpm_workspace(manifest: Manifest, text: str) -> None:
    if listed := re.search(r"(?m)^packages:.*\n((?:\s*[-#].*\n?)+)", text):
        manifest.workspaces = re.findall(r"(?m)^\s*-\s*['\"]?([^'\"\s]+)", listed[1])
    for catalog in re.findall(r"(?m)^catalogs?:.*\n((?:(?:[ \t#].*)?\n)+)", text + "\n"):
        manifest.dependencies |= dict(re.findall(r"(?m)^ +['\"]?([@\w./-]+)['\"]?: +['\"]?([^'\"#\n]*\w)", catalog))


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
    dynamic = project.get("dynamic", [])
    manifest.complete = bool(project or poetry) and "dependencies" not in dynamic
    manifest.parts["group"] = {"dev", *data.get("dependency-groups", {}), *poetry.get("group", {})}
    if (project or poetry) and "optional-dependencies" not in dynamic:
        manifest.parts["extra"] = {*project.get("optional-dependencies", {}), *poetry.get("extras", {})}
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


def setup_cfg(manifest: Manifest, text: str) -> None:
    for listed in re.findall(r"(?mi)^install_requires\s*=(.*(?:\n[ \t].*)*)", text):
        manifest.dependencies |= _requirements(listed.splitlines())
    if version := re.search(r"(?mi)^python_requires\s*=[^<>=~!\d\n]*([^#'\"\n]*[\d*])", text):
        manifest.toolchain["python"] = version[1]
    manifest.complete = False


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
    if isinstance(edition := package.get("edition"), str):
        manifest.toolchain["edition"] = edition
    for table in (*data.get("target", {}).values(), data, workspace):
        for key in ("build-dependencies", "dev-dependencies", "dependencies"):
            manifest.dependencies |= _versions(table.get(key))
            renamed = {name: it.get("package") for name, it in table.get(key, {}).items() if isinstance(it, dict)}
            manifest.aliases |= {real: name for name, real in renamed.items() if real}
    manifest.parts = {kind: {it["name"] for it in data.get(kind, [])} for kind in ("bin", "test", "example", "bench")}
    manifest.parts["feature"] = {"default", *data.get("features", {}), *manifest.dependencies}


def go_mod(manifest: Manifest, text: str) -> None:
    if module := re.search(r"(?m)^module\s+(\S+)", text):
        manifest.name = module[1]
    if version := re.search(r"(?m)^go\s+(\S+)", text):
        manifest.toolchain["go"] = " || ".join([version[1], *re.findall(r"(?m)^toolchain\s+go(\S+)", text)])
    manifest.indirect = set(re.findall(r"(?m)^(?:require)?[ \t]*(\S+)[ \t]+v\S+[ \t]*// indirect", text))
    for block, single in re.findall(r"(?m)^require\s*(?:\(([^)]*)\)|(.*))", re.sub(r"//.*", "", text)):
        manifest.dependencies |= dict(re.findall(r"(\S+)[ \t]+v(\S+)", block or single))


def version_catalog(manifest: Manifest, text: str) -> None:
    data = _toml(text)
    versions = _versions(data.get("versions"))
    for table, parts in (("plugins", 1), ("libraries", 2)):
        for alias, entry in data.get(table, {}).items():
            if isinstance(entry, str):
                module, version = ":".join(entry.split(":")[:parts]), "".join(entry.split(":")[parts:][:1])
            elif not {"module", "id", "group"}.isdisjoint(entry):
                module = entry.get("module") or entry.get("id") or f"{entry['group']}:{entry['name']}"
                given = entry.get("version", "")
                version = given if isinstance(given, str) else versions.get(given.get("ref"), "")
                if isinstance(given, dict) and "ref" in given:
                    manifest.aliases.setdefault(given["ref"], module)
            else:
                manifest.complete = False  # a dotted alias, which TOML reads as a table
                continue
            manifest.dependencies[module], manifest.aliases[alias] = version, module
    if "kotlin" in versions:
        manifest.toolchain["kotlin"] = versions["kotlin"]


def pom_xml(manifest: Manifest, text: str) -> None:
    text = _uncommented(text)

    def value(tag: str, within: str) -> str:
        found = re.search(rf"<{re.escape(tag)}>\s*([^<]*?)\s*</", within)
        return found[1] if found else ""

    for tag, entry in re.findall(r"(?s)<(dependency|parent|plugin)>(?=(.*?)</\1>)", text):
        entry = re.split(r"<(?:exclusions|configuration|dependencies|executions)>", entry)[0]
        version = re.sub(r"\$\{(.+?)\}", lambda it: value(it[1], text), value("version", entry))
        name = f"{value('groupId', entry)}:{value('artifactId', entry)}".lstrip(":")
        if version or name not in manifest.dependencies:
            manifest.dependencies[name] = version
        if tag == "parent":
            manifest.aliases[re.sub(r"(?:-starter)?-parent$", "", value("artifactId", entry))] = name
    manifest.name = value("artifactId", re.sub(r"(?s)<parent>.*?</parent>", "", text))
    manifest.workspaces = re.findall(r"<module>\s*([^<\s]+)", text)
    manifest.complete = "<parent>" not in text
    if version := value("kotlin.version", text):
        manifest.toolchain["kotlin"] = version
    for tag in ("maven.compiler.source", "maven.compiler.release", "java.version"):
        if value(tag, text)[:1].isdigit():
            manifest.toolchain["java"] = value(tag, text).removeprefix("1.")


def msbuild(manifest: Manifest, text: str) -> None:
    text = _uncommented(text)
    properties = dict(re.findall(r"<(\w+)>\s*([^<\s]*)\s*</", text))
    entry = r"<(?:(?:Global)?Package(?:Reference|Version)|package)\s([^>]*)>\s*(?:<Version>([^<]*))?"
    for attributes, child in re.findall(entry, text):
        given = {key.lower(): it for key, it in re.findall(r"(\w+)\s*=\s*['\"]([^'\"]*)", attributes)}
        if name := given.get("include") or given.get("update") or given.get("id"):
            version = given.get("version", child).strip()
            manifest.dependencies[name] = re.sub(r"\$\((\w+)\)", lambda it: properties.get(it[1], "$"), version)
    frameworks = " ".join(re.findall(r"<TargetFrameworks?(?:\s[^>]*)?>([^<]*)", text))
    if versions := re.findall(r"net(\d+\.\d+)", frameworks):
        manifest.toolchain[".net"] = " || ".join(dict.fromkeys(versions))


def version_file(manifest: Manifest, text: str) -> None:
    """`.nvmrc`, `.ruby-version`, `rust-toolchain.toml` and the like: the release that the project is worked on with."""
    name = manifest.path.rpartition("/")[2]
    tool = {".nvmrc": "node", "global.json": ".net"}.get(name) or re.split(r"\W", name.lstrip("."))[0]
    if name == ".tool-versions":
        listed = re.findall(r"(?m)^(\w+?)(?:js|lang)?[ \t]+(?:[a-z]+-)?(\d[\d.]*)", text)
        manifest.toolchain = dict(listed)
    elif version := re.search(r"(?m)(?:^\s*(?:v|ruby-)?|(?:channel|\"version\")\s*[=:]\s*['\"])(\d+(?:\.\d+)*)", text):
        manifest.toolchain[tool] = ".".join(version[1].split(".")[: 2 if tool == ".net" else 3])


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
