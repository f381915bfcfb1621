"""Manifests that are programs. They are never run, so their literal lines are read and absence proves little."""

import re

from planproof.repo.manifests.model import Manifest


def setup_py(manifest: Manifest, text: str) -> None:
    for listed in re.findall(r"(?s)(?:_requires?|extras_require)\s*=\s*[\[{](.*?)[\]}]\s*[,)\n]", text):
        manifest.dependencies |= dict(re.findall(r"['\"]([\w.-]+)(?:\[.*?\])?\s*([<>=!~][^'\";]*)?['\";](?!:)", listed))
    _toolchain(manifest, "python", r"python_requires\s*=\s*['\"]([^'\"]+)", text)
    manifest.complete = False


def gradle(manifest: Manifest, text: str) -> None:
    text = re.sub(r"(?m)^\s*//.*", "", text)
    values = dict(re.findall(r"(\w+)\s*=\s*['\"](\d[\w.-]*)['\"]", text))
    text = re.sub(r"\$\{?(\w+)\}?", lambda it: values.get(it[1], it[0]), text)
    manifest.dependencies = dict(
        re.findall(r"['\"]([\w-]+(?:\.[\w-]+)*:[\w.-]+)(?::(\d[^'\":@]*)|:[^'\"]*)?['\"]", text)
    )
    for plugin, version in re.findall(r"\bid[ (]+['\"]([\w.-]+)['\"]\)?\s+version[ (]+['\"](\d[^'\"]*)", text):
        manifest.dependencies[plugin] = version
    if "org.springframework.boot" in manifest.dependencies:
        manifest.aliases["spring-boot"] = "org.springframework.boot"
    _toolchain(
        manifest, "java", r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_(?:1_)?)(\d+)", text
    )
    _toolchain(manifest, "kotlin", r"kotlin(?:\(\"\w+\"|\.\w+['\"])\)?\s+version\s+['\"]([\d.]+)", text)
    manifest.complete = False


def gemfile(manifest: Manifest, text: str) -> None:
    declared = r"(?m)^\s*(?:gem|pod|\w+\.add_\w*dependency)[\s(]+['\"]([^'\"]+)['\"]((?:\s*,\s*['\"][^'\"]+['\"])*)"
    for name, limits in re.findall(declared, text):
        manifest.dependencies[name] = ", ".join(re.findall(r"['\"]([^'\"]+)['\"]", limits))
    _toolchain(manifest, "ruby", r"(?m)^\s*(?:ruby|\w+\.required_ruby_version\s*=)\s*['\"]([^'\"]+)", text)
    manifest.complete = "eval_gemfile" not in text


def package_swift(manifest: Manifest, text: str) -> None:
    for url, rest in re.findall(r"(?m)^(?!\s*//).*?\.package\([^)]*?url:\s*\"([^\"]+)\"([^)]*)", text):
        version = re.search(r"\"(\d+\.[^\"]*)\"", rest)
        sign = "" if "exact" in rest else ">=" if ".." in rest else "~" if "Minor" in rest else "^"
        name = url.rstrip("/").rpartition("/")[2].removesuffix(".git")
        manifest.dependencies[name] = sign + version[1] if version else ""
    manifest.parts["target"] = set(re.findall(r"name:\s*\"([^\"]+)", text))
    _toolchain(manifest, "swift", r"swift-tools-version:\s*([\d.]+)", text, ">=")


def cmake(manifest: Manifest, text: str) -> None:
    text = re.sub(r"#.*", "", text)
    for name, version in re.findall(r"(?i)find_package\s*\(\s*([\w-]+)\s*(\d[\d.]*)?", text):
        manifest.dependencies[name] = f">={version}" if version else ""
    for name, rest in re.findall(
        r"(?i)(?:FetchContent_Declare|CPMAddPackage)\s*\(\s*(?:NAME\s+)?([\w-]+)([^)]*)", text
    ):
        tag = re.search(r"(?:GIT_TAG|VERSION)\s+\"?(?:v|release-)?(\d+(?:\.\d+)+)", rest)
        manifest.dependencies[name] = tag[1] if tag else manifest.dependencies.get(name, "")
    _toolchain(manifest, "c++", r"(?:CMAKE_CXX_STANDARD\s+|cxx_std_)(\d+)", text)
    manifest.complete = False


def conanfile(manifest: Manifest, text: str) -> None:
    manifest.dependencies = dict(re.findall(r"(?m)(?:^|['\"])([a-z][\w.+-]*)/(\d[\w.]*)", text))
    manifest.complete = manifest.path.endswith(".txt")


def _toolchain(manifest: Manifest, tool: str, pattern: str, text: str, prefix: str = "") -> None:
    if found := re.search(pattern, text):
        manifest.toolchain[tool] = prefix + found[1]
