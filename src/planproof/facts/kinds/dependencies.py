"""Dependencies: does a manifest declare what the plan says is there, and lack what it says is not?"""

import re
import sys
from collections.abc import Iterator

from planproof.facts.context import Context, Outcome, claim
from planproof.facts.cues import cue
from planproof.facts.kinds import package_versions
from planproof.facts.model import Claim
from planproof.facts.packages import Declared, Packages, in_code, key, packages_of
from planproof.facts.presence import OWNER, Said, statements
from planproof.facts.text import Excerpt, Sentence
from planproof.facts.wording import hedged, negated
from planproof.repo.base import parents
from planproof.repo.manifests import Manifest
from planproof.repo.patterns import lazy_pattern
from planproof.repo.search import search

_OTHER_LISTS = lazy_pattern(
    r"(?:^|/)(?:pubspec\.yaml|mix\.exs|deno\.jsonc?|import_map\.json|importmap\.rb|environment\.ya?ml|meson\.build"
    r"|platformio\.ini|project\.(?:pbxproj|clj|yml)|deps\.edn|flake\.nix|Brewfile|Dockerfile[\w.-]*|\.gitmodules|tox\.ini"
    r"|[\w.-]+\.(?:sbt|cabal|cmake|bazel|gradle|gradle\.kts|in))$"
)
_IMPORTED_AS = {"PIL": "pillow", "bs4": "beautifulsoup", "cv2": "opencv", "sklearn": "scikit-learn", "fitz": "pymupdf"}


def check(context: Context) -> Iterator[Claim]:
    packages = packages_of(context)
    for sentence in context.sentences:
        yield from filter(None, (_judge(context, packages, sentence, *it) for it in statements(sentence)))
    yield from package_versions.check(context)


def _judge(context: Context, packages: Packages, sentence: Sentence, name: Excerpt, said: Said) -> Claim | None:
    if hedged(sentence, name) or (said.stance != "absent" and negated(sentence, name)):
        return None
    quoted = sentence.is_code(name.at)
    named = packages.named_in(context, sentence) if "MANIFEST" in said.words else []
    if owners := _owners(packages, said.words):
        named = [it for it in named if it in owners] or owners
    anywhere = packages.provider(name.text) if quoted else packages.find(name.text)
    found = [it for it in anywhere if not named or it.manifest in named]
    if not quoted and cue("dependencies.everyday").fullmatch(name.text):
        return None
    if said.stance != "there":
        return _judge_absent(context, packages, sentence, name, said, found, named)
    if found:
        return claim("dependency", sentence, name, "confirmed", str(found[0]))
    manifests = named or packages.manifests
    if not manifests or _is_no_package(context, packages, sentence, name):
        return None
    if _is_added(context, sentence, name.text):
        return claim("dependency", sentence, name, "planned", "the plan adds it")
    if said.inferred and sum(f"`{name.text}`" in it.text for it in context.sentences) > 1:
        return None  # what the plan keeps speaking of may be its own work
    return _judge_missing(context, packages, sentence, name, said, manifests, anywhere)


def _judge_absent(
    context: Context,
    packages: Packages,
    sentence: Sentence,
    name: Excerpt,
    said: Said,
    found: list[Declared],
    named: list[Manifest],
) -> Claim | None:
    if not found:
        fits = said.stance == "absent" and sentence.is_code(name.at)
        return claim("dependency", sentence, name, "confirmed", "no manifest declares it") if fits else None
    direct = [it for it in found if it.name not in it.manifest.indirect and it in packages.find(name.text)]
    # In a repository of several packages the plan may mean another one, and it may mean another kind of dependency.
    rivals = [it for it in named or packages.manifests if direct and it.language == direct[0].manifest.language]
    rivals = rivals if named else _worked_on(context, rivals)
    everywhere = all(any(it.manifest is other for it in direct) for other in rivals if other.dependencies)
    narrowed = not named and OWNER.search(said.words)
    if not direct or not everywhere or narrowed or sentence.done or cue("dependencies.narrowing").search(said.words):
        return None
    return claim("dependency", sentence, name, "warning", str(direct[0]))


def _worked_on(context: Context, manifests: list[Manifest]) -> list[Manifest]:
    """The manifests nearest above the files that the plan names, or else the topmost."""
    by_folder = {it.folder: it for it in reversed(manifests) if it.dependencies}
    paths = {it.path for it in context.mentions if it.path}
    folders = {next((it for it in (path, *parents(path)) if it in by_folder), "") for path in paths}
    return [it for folder, it in by_folder.items() if folder in folders] or list(by_folder.values())[-1:]


def _judge_missing(
    context: Context,
    packages: Packages,
    sentence: Sentence,
    name: Excerpt,
    said: Said,
    manifests: list[Manifest],
    elsewhere: list[Declared],
) -> Claim | None:
    def ruling(outcome: Outcome, evidence: str) -> Claim:
        return claim("dependency", sentence, name, outcome, evidence)

    where = manifests[0].path if len(manifests) == 1 else "any manifest"
    quoted, in_manifest = sentence.is_code(name.at), "MANIFEST" in said.words
    indirectly = cue("dependencies.indirectly").search(sentence.prose, name.to, name.to + 90)
    if elsewhere:
        inherited = elsewhere[0].manifest.language in ("java", "csharp") or not elsewhere[0].manifest.folder
        doubt = indirectly or not said.plain or (inherited and not in_manifest)
        return ruling("unverifiable" if doubt else "warning", f"not in {manifests[0].path}; {elsewhere[0]}")
    # A package may go by another name in code, as PyYAML does, and a manifest may hold it outside its dependencies.
    if holder := next((it for it in manifests if _holds_word(context, it, name.text)), None):
        return ruling("unverifiable", f"{holder.path} holds that word, but not as a dependency") if quoted else None
    for manifest in manifests:
        if locked := packages.locks.find(manifest, name.text):
            direct = in_manifest or (said.plain and manifest.language != "ruby")  # few Gemfiles name Rails's own gems
            direct = direct and quoted and not indirectly and not cue("dependencies.lock").search(sentence.text)
            return ruling("warning" if direct else "unverifiable", f"only in {locked[0]}, for another package")
    kin = packages.kin(name.text)
    if kin and (not quoted or not said.plain or kin[0].name.startswith(f"{name.text}/")):
        return ruling("unverifiable", str(kin[0])) if quoted else None
    if not in_manifest and (other := _listed_elsewhere(context, name.text)):
        return ruling("unverifiable", f"not a dependency in {where}, but {other} names it") if quoted else None
    sure_of_name = quoted and (said.plain or name.text.startswith("@")) and name.text.islower()
    used = not (sure_of_name and in_manifest) and in_code(context, name.text)
    if (used and not sure_of_name) or (not said.plain and re.search(r"[-_]\d+$", name.text)):
        return None
    # With no lock file, what the code uses may have come with another package.
    if not in_manifest and any(it.language == "java" for it in manifests) and _is_used_in_parts(context, name.text):
        return ruling("unverifiable", f"not a direct dependency in {where}")
    if indirectly and (used or not all(it.complete for it in manifests)):
        return ruling("unverifiable", f"not a direct dependency in {where}")
    proved = all(it.complete and it.language != "python" for it in manifests) and not kin and not indirectly
    proved &= not any(context.changes(it.path) for it in manifests) or in_manifest
    plain = sure_of_name and said.plain and bool(said.words) and not used
    return ruling("error" if proved and plain else "warning", f"not a dependency in {where}")


def _listed_elsewhere(context: Context, name: str) -> str | None:
    """A file that names the package and may declare it, though it is not read as a manifest."""
    paths = sorted(it for it in context.repo.files if _OTHER_LISTS.search(it))
    return next(iter(search(context.repo, [name], paths)[name].lines), None) if paths else None


def _is_used_in_parts(context: Context, name: str) -> bool:
    return in_code(context, *name.rpartition(":")[2].split("-"))


def _holds_word(context: Context, manifest: Manifest, name: str) -> bool:
    if manifest.language == "javascript":
        return f'"{name}"' in (context.repo.read(manifest.path) or "")
    word = re.split(r"[/:]", re.sub(r"/v\d+$", "", name))[-1]
    if manifest.language == "python" and any(
        key(_IMPORTED_AS.get(word, word)) in key(it) for it in manifest.dependencies
    ):
        return True
    text = re.sub(r"(?m)(?:^|\s)(?:#|//).*", "", context.repo.read(manifest.path) or "")
    return re.search(rf"(?i)(?<![a-z]){'[-_]'.join(map(re.escape, re.split('[-_]', word)))}(?![a-z])", text) is not None


def _owners(packages: Packages, words: str) -> list[Manifest]:
    """The packages of this repository that these words name, by a name that is no everyday word."""
    names = {it.rstrip("/") for it in re.findall(r"(?a)@?\w+(?:[/-]\w+)+|\w+/", words)}
    return [it for it in packages.manifests if names & {it.name, it.folder, it.name.rpartition("/")[2]}]


def _is_no_package(context: Context, packages: Packages, sentence: Sentence, excerpt: Excerpt) -> bool:
    """Whether the name is that of a part of this repository, or of something that needs no manifest."""
    name, near = excerpt.text, sentence.prose[max(0, excerpt.at - 30) : excerpt.to + 60]
    if context.resolver.existing(name) or context.creates(name) or cue("dependencies.built_in").search(near):
        return True
    own = (it.name for it in packages.manifests if it.name)
    if any(key(name) in (key(it), key(it.rpartition("/")[2])) or name.startswith(f"{it}/") for it in own):
        return True
    languages = {it.language for it in packages.manifests}
    return "python" in languages and name.partition(".")[0] in sys.stdlib_module_names


def _is_added(context: Context, claimant: Sentence, name: str) -> bool:
    """Whether another passage of the plan installs the package, or writes it into a manifest."""
    word = re.escape(name)
    entry = re.compile(rf"(?m)^[+\s]*(?:gem )?['\"]?{word}['\"]?\s*(?:[:=]+\s*[\"'{{]|[<>=~]=| v\d)")
    for passage in (*context.sentences, *context.fences):
        if passage is claimant or name not in passage.text:
            continue
        if entry.search(passage.text):
            return True
        for found in re.finditer(rf"(?a)(?<![\w/-]){word}(?![\w-])", passage.text):
            left = passage.text[max(0, found.start() - 50) : found.start()].rpartition("\n")[2]
            if cue("dependencies.installing").search(left):
                return True
    return False
