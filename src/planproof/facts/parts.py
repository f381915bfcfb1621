"""What a build tool's command names: a package, a module, a feature, a target, a folder or a test."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from planproof.facts.context import Context
from planproof.facts.cues import cue
from planproof.facts.shell import Command, Word
from planproof.facts.text import Sentence
from planproof.repo.base import normal, parents
from planproof.repo.manifests import Locks, Manifest, Manifests
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_test
from planproof.repo.search import search

_NAME = lazy_pattern(r"(?a)\w[\w.-]*")
_PATH = lazy_pattern(r"(?a)[\w.][\w./-]*")
_CLASS = lazy_pattern(r"(?a)\*?(?:[a-z]\w*\.)*([A-Z]\w*(?:Tests?|IT|Spec))(?:[#./]\w+\*?)?")
_CARGO_FOLDERS = {"test": "tests", "example": "examples", "bench": "benches", "bin": "src/bin"}


class Part(NamedTuple):
    word: Word
    noun: str
    home: str  # where it is looked for
    there: bool
    others: Collection[str] = ()  # what is there instead
    listed: bool = False  # a manifest would have to name it, so its absence is proof
    path: str | None = None  # the folder or file that it would be


def parts(context: Context, command: Command) -> Iterator[Part]:
    tool = _TOOLS.get(command.program.rpartition("/")[2].rstrip("0123456789."))
    if command.folder is None:
        return
    if tool:
        yield from tool(context, command, command.folder)
    if command.runner and command.runner[0].text == "uv":
        yield from _uv(context, command._replace(words=command.runner), command.folder)
    if "pytest" in (word.text for word in command.words[:3]):
        yield from _pytest(context, command, command.folder)


def _cargo(context: Context, command: Command, folder: str) -> Iterator[Part]:
    manifests = context.shared(Manifests)
    root, crates = manifests.nearest("Cargo.toml", folder), manifests.named("Cargo.toml")
    verbs = [it.text for it in command.words[1:3] if it.text[0] != "+"][:1]
    if not root or not all(it.complete for it in crates) or any(_values(command, "--manifest-path")):
        return
    if not {"test", "build", "run", "check", "clippy", "bench", "doc", "nextest"}.intersection(verbs):
        return
    names = {it.name for it in crates if it.name}
    chosen = list(_values(command, "-p", "--package"))
    for word in _plain(chosen):
        if word.text in names:
            yield Part(word, "package", "the workspace", True)
        elif not context.shared(Locks).find(root, word.text) and not any(word.text in it.dependencies for it in crates):
            yield Part(word, "package", "the workspace", False, names, listed=not context.repo.submodules)
    if not names.issuperset(it.text for it in chosen):
        return
    scope = [it for it in crates if it.name in (word.text for word in chosen)] or crates
    home = scope[0].path if len(scope) == 1 else "the workspace"
    features = {name for it in scope for name in it.parts["feature"]}
    for word in _plain(_values(command, "--features", "-F")):
        yield Part(
            word, "feature", home, word.text in features, features - {n for it in scope for n in it.dependencies}
        )
    for kind, inside in _CARGO_FOLDERS.items():
        for word in _plain(_values(command, f"--{kind}")):
            known = {name for it in scope for name in (*it.parts[kind], *_stems(context, it.folder, inside))}
            known |= {it.name for it in scope if kind == "bin" and _has_main(context, it)}
            yield Part(word, f"{kind} target", home, word.text in known, known)


def _has_main(context: Context, crate: Manifest) -> bool:
    return posixpath.join(crate.folder, "src/main.rs") in context.repo.files


def _stems(context: Context, folder: str, inside: str) -> Iterator[str]:
    above = posixpath.join(folder, inside)
    yield from (it.removesuffix(".rs") for it in context.resolver.tree.children.get(above, ()))
    yield from _folders_in(context, above)


def _folders_in(context: Context, above: str) -> Iterator[str]:
    return (it.rpartition("/")[2] for it in context.repo.folders if it.rpartition("/")[0] == above)


def _go(context: Context, command: Command, folder: str) -> Iterator[Part]:
    words = command.words
    if len(words) < 3 or words[1].text not in ("test", "build", "vet", "run", "install", "generate"):
        return
    if any(_values(command, "-C")):
        return
    places = []
    for before, word in pairwise(words[1:]):
        is_output = re.fullmatch(r"-(?:o|\w*profile|outputdir|trace)", before.text)
        name = word.text.removesuffix("...").rstrip("/")
        if name.startswith("./") and not is_output and "." not in name.rpartition("/")[2]:
            yield from _place(context, Word(name, word.at, word.at + len(name)), folder, "package")
            places.append(normal(posixpath.join(folder, name)))
            if words[1].text == "run":
                break  # the rest is the program's own
    if len(places) == 1 and (place := places[0]) in context.repo.folders:
        yield from _go_tests(context, command, f"{place}/")


def _go_tests(context: Context, command: Command, place: str) -> Iterator[Part]:
    """`-run` takes a part of a name, most often of a test to come. Only one that is said to be there is judged."""
    passage = command.passage
    if not isinstance(passage, Sentence) or not cue("commands.standing").search(passage.prose):
        return
    for word in _values(command, "-run"):
        touched = (it.path or it.name for it in context.mentions if it.intent not in (None, "cite"))
        if not re.fullmatch(r"Test\w+", word.text) or any(it.startswith(place) and is_test(it) for it in touched):
            continue
        files = [it for it in context.repo.files if it.startswith(place) and it.endswith("_test.go")]
        known = {name for it in files for name in re.findall(r"func (Test\w+)", context.repo.read(it) or "")}
        yield Part(word, "test", place.rstrip("/"), any(word.text in it for it in known), known)


def _maven(context: Context, command: Command, folder: str) -> Iterator[Part]:
    poms = context.shared(Manifests).named("pom.xml")
    if not poms or any(_values(command, "-f", "--file")):
        return
    for word in _values(command, "-pl", "--projects"):
        if word.text.startswith(":") and _NAME.fullmatch(word.text[1:]):
            names = {f":{it.name}" for it in poms}
            if not any("$" in it for it in names):
                yield Part(word, "module", "the build", word.text in names, names, listed=not context.repo.submodules)
        else:
            yield from _place(context, word, folder, "module")
    yield from _test_classes(context, _values(command, "-Dtest", "-Dit.test"))


def _gradle(context: Context, command: Command, folder: str) -> Iterator[Part]:
    names = ("settings.gradle.kts", "settings.gradle")
    places = (posixpath.join(it, name) for it in (folder, *parents(folder), "") for name in names)
    settings = next((it for it in places if it in context.repo.files), None)
    if not settings or any(_values(command, "-p", "--project-dir")):
        return
    text = re.sub(r"(?m)^\s*//.*", "", context.repo.read(settings) or "")
    quoted = re.findall(r"['\"]:?([\w:./-]+)['\"]", text)
    known = {part for it in quoted for part in re.split("[:/]", it)} | {"buildSrc"}
    # Settings are a program, which may compute its projects' names.
    if not re.search(r"\$|\b(?:for|each\w*|forEach|apply|fun|def)\b|\.name\s*=(?<!rootProject\.name =)", text):
        for word in command.words[1:]:
            if re.fullmatch(r"(?a):?[\w.-]+(?::[\w.-]+)+", word.text) and word.text[0] != "-":
                project = word.text.rpartition(":")[0]
                # Gradle takes the start of a name for the whole.
                there = all(any(it.startswith(part) for it in known) for part in project.split(":"))
                others = {f":{it}" for it in quoted} if project[0] == ":" else set(quoted)
                if there or project.islower():
                    yield Part(Word(project, word.at, word.at + len(project)), "project", settings, there, others)
    yield from _test_classes(context, _values(command, "--tests"))


def _dotnet(context: Context, command: Command, folder: str) -> Iterator[Part]:
    words = command.words
    takes_path = len(words) > 2 and words[1].text in ("test", "build", "publish", "pack", "restore", "clean")
    for word in (*words[2 : 2 + takes_path], *_values(command, "--project", "--startup-project")):
        if "/" in word.text or word.text.endswith(("proj", ".sln", ".slnx")):
            yield from _place(context, word, folder, "project")
    for word in _values(command, "--filter"):
        name = re.sub(r"^(?:FullyQualifiedName|ClassName)[~=]", "", word.text)
        yield from _test_classes(context, iter([Word(name, word.to - len(name), word.to)]))


def _swift(context: Context, command: Command, folder: str) -> Iterator[Part]:
    package = context.shared(Manifests).nearest("Package.swift", folder)
    if package and package.complete and not any(_values(command, "--package-path")):
        known = package.parts["target"]
        for word in _plain(_values(command, "--target", "--product")):
            yield Part(word, "target", package.path, word.text in known, known)
        yield from _test_classes(context, _values(command, "--filter"))


def _cmake(context: Context, command: Command, folder: str) -> Iterator[Part]:
    scripts = [it for it in context.repo.files if it.endswith(("CMakeLists.txt", ".cmake"))]
    for word in _plain(_values(command, "--target", "-t")):
        if not scripts or word.text in ("all", "clean", "install", "test", "package", "help") or word.text.isupper():
            continue
        text = "\n".join(context.repo.read(it) or "" for it in scripts)
        if re.search(rf"(?<![\w-]){re.escape(word.text)}(?![\w-])", text):
            yield Part(word, "target", "the CMake build", True)
        # Targets are often named by a variable, after a source file or with a common prefix.
        elif not re.search(r"(?i)add_(?:executable|library|custom_target)\s*\(\s*[\w\"-]*\$", text):
            yield Part(word, "target", "the CMake build", False)


def _python(context: Context, command: Command, folder: str) -> Iterator[Part]:
    """A module of the repository's own packages. Any other may be installed."""
    words = command.words
    if len(words) < 3 or words[1].text != "-m":
        return
    if words[2].text == "pip":
        yield from _pip(context, command, folder)
    top, *rest = words[2].text.split(".")
    roots = [posixpath.join(folder, it, top) for it in ("", "src")]
    root = next((it for it in roots if f"{it}/__init__.py" in context.repo.files), None)
    if root and rest and _NAME.fullmatch(words[2].text):
        path = posixpath.join(root, *rest)
        there = any(map(context.repo.exists, (path, f"{path}.py", f"{path}.pyx")))
        if there or not context.repo.is_ignored(f"{path}.py"):
            yield Part(words[2], "module", root, there, path=path)


def _uv(context: Context, command: Command, folder: str) -> Iterator[Part]:
    for kind, flags in (("extra", ("--extra",)), ("group", ("--group", "--only-group"))):
        yield from _python_parts(context, kind, _values(command, *flags))
    yield from _pip(context, command, folder)


def _pip(context: Context, command: Command, folder: str) -> Iterator[Part]:
    for word in command.words:
        if word.text.startswith(".[") and word.text.endswith("]"):
            yield from _python_parts(context, "extra", _split(Word(word.text[2:-1], word.at + 2, word.to - 1)))


def _python_parts(context: Context, kind: str, words: Iterator[Word]) -> Iterator[Part]:
    for word in _plain(words):
        projects = context.shared(Manifests).named("pyproject.toml")
        if projects and all(kind in it.parts for it in projects):
            known = {name.replace("_", "-") for it in projects for name in it.parts[kind]}
            yield Part(word, kind, projects[0].path, word.text.replace("_", "-") in known, known)


def _pytest(context: Context, command: Command, folder: str) -> Iterator[Part]:
    for before, word in pairwise(command.words):
        file, _, test = word.text.partition("::")
        path, name = normal(posixpath.join(folder, file)), test.rpartition("::")[2].partition("[")[0]
        if name.isidentifier() and path in context.repo.files and not context.changes(path or ""):
            text, at = context.repo.read(path or "") or "", word.at + word.text.rindex(f"::{name}") + 2
            known = set(re.findall(r"(?:def|class) (\w+)", text))
            if "::" not in test or name in known:  # a class may inherit its tests
                yield Part(Word(name, at, at + len(name)), "test", path or "", name in text, known)
        elif re.fullmatch(r"(?a)[\w-]+/[\w/-]+", word.text) and not before.text.startswith("--"):
            yield from _place(context, word, folder, "folder")


def _test_classes(context: Context, words: Iterator[Word]) -> Iterator[Part]:
    for word in words:
        if not (found := _CLASS.fullmatch(word.text)):
            continue
        name, tests = found[1], sorted(filter(is_test, context.repo.files))
        # A filter may be a part of the name.
        there = any(name in it for it in context.repo.files) or bool(search(context.repo, [name], tests)[name])
        others = {posixpath.basename(it).partition(".")[0] for it in tests}
        yield Part(
            Word(name, word.at + found.start(1), word.at + found.end(1)), "test class", "the repository", there, others
        )


def _place(context: Context, word: Word, folder: str, noun: str) -> Iterator[Part]:
    """A folder or a project's file. One that is missing is judged only inside a folder that is there."""
    repo = context.repo
    path = normal(posixpath.join(folder, word.text)) if _PATH.fullmatch(word.text) and "..." not in word.text else None
    if not path or repo.in_submodule(path):
        return
    if repo.exists(path):
        yield Part(word, noun, folder or "the repository", True)
    elif not context.resolver.existing(word.text) and not repo.is_ignored(f"{path}/"):
        top = path.partition("/")[0]
        if top in repo.folders or (top == path and noun == "module"):
            above = path.rpartition("/")[0]
            start = word.text.rstrip("/").removesuffix(path.rpartition("/")[2])
            others = {start + it for it in _folders_in(context, above)}
            yield Part(word, noun, folder or "the repository", False, others, path=path)


def _values(command: Command, *flags: str) -> Iterator[Word]:
    """What is given to these flags, as `-p a`, `-p=a` or `-p a,b`."""
    for at, word in enumerate(command.words):
        if word.text == "--":
            return
        flag, equals, value = word.text.partition("=")
        if flag in flags and equals:
            yield from _split(Word(value, word.to - len(value), word.to))
        elif flag in flags and at + 1 < len(command.words):
            yield from _split(command.words[at + 1])


def _split(word: Word) -> Iterator[Word]:
    if not re.search(r"[<>{}$]", word.text):
        yield from (
            Word(it[0], word.at + it.start(), word.at + it.end()) for it in re.finditer(r"[^\s,'\"]+", word.text)
        )


def _plain(words: Iterator[Word] | list[Word]) -> list[Word]:
    return [it for it in words if _NAME.fullmatch(it.text) and ".." not in it.text and not it.text.isupper()]


_TOOLS: dict[str, Callable[[Context, Command, str], Iterator[Part]]] = {
    "cargo": _cargo,
    "go": _go,
    **dict.fromkeys(("mvn", "mvnw"), _maven),
    **dict.fromkeys(("gradle", "gradlew"), _gradle),
    "dotnet": _dotnet,
    "swift": _swift,
    "cmake": _cmake,
    "python": _python,
    "uv": _uv,
    "pip": _pip,
}
