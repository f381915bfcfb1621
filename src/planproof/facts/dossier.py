"""The look-ups that a reviewer would otherwise make, as compact text: surprises, then leads, then plain facts."""

from collections.abc import Iterable, Iterator, Sequence

from planproof.document import Document
from planproof.facts.context import Context
from planproof.facts.engine import read_plans
from planproof.facts.leads import find_leads, last_part, named_in
from planproof.facts.model import Claim, PlanFacts
from planproof.facts.promises import promised_symbols
from planproof.repo import Repo
from planproof.repo.search import places_of
from planproof.repo.symbols import Symbols

_LONGEST_ENTRY = 260
_CUT = "- (more left out)"


def build_dossier(documents: Sequence[Document], facts: Sequence[PlanFacts], repo: Repo, *, limit: int = 6000) -> str:
    """At most `limit` characters; empty where the plan names nothing."""
    contexts = read_plans(documents, repo, together=True)
    symbols, names = Symbols(repo), list(named_in(contexts))
    symbols.expect(map(last_part, names))
    claims = [(f"{plan.path}:" if len(facts) > 1 else "line ", it) for plan in facts for it in plan.claims]
    files = list(dict.fromkeys(it.path for context in contexts for it in context.mentions if it.path))
    present = [path for path in files if path in repo.files]
    leads = (f"{lead.path}: {'; '.join(lead.reasons[:2])}" for lead in find_leads(contexts, symbols))
    # Each part may fill its share of the room that the parts before it have left.
    parts: list[tuple[str, float, Iterable[str]]] = [
        ("Refuted by the checker", 0.35, _claims(claims, "refuted")),
        ("Not found, and the checker cannot tell whether it should be", 0.2, _claims(claims, "unverifiable")),
        (
            "Names that are in no source file, and that the plan does not clearly add",
            0.12,
            _absent(contexts, names, symbols),
        ),
        (
            "Leads: files that the plan does not name and may need. Most are not needed; read before raising one",
            0.4,
            leads,
        ),
        ("Definitions", 0.65, _definitions(names, present, symbols)),
        ("Files", 1, _files(files, contexts, symbols)),
    ]
    text = ""
    for title, share, entries in parts:
        text += _fit(title, entries, int((limit - len(text)) * share))
    return text.strip()


def _fit(title: str, entries: Iterable[str], room: int) -> str:
    """A titled list within `room` characters. Entries are made lazily, so what is left out costs nothing."""
    lines: list[str] = []
    used = len(title) + len(_CUT) + 4
    for entry in entries:
        line = "- " + " ".join(entry.split())
        line = line if len(line) <= _LONGEST_ENTRY else line[: _LONGEST_ENTRY - 3] + "..."
        used += len(line) + 1
        if used > room:
            lines += [_CUT] if lines else []
            break
        lines.append(line)
    return "\n".join([f"{title}:", *lines, "\n"]) if lines else ""


def _claims(claims: Sequence[tuple[str, Claim]], verdict: str) -> Iterator[str]:
    seen = set()
    for where, claim in sorted(claims, key=lambda it: (it[1].severity != "error", it[1].intent is None)):
        if claim.verdict == verdict and claim.text not in seen and "outside the repository" not in claim.evidence:
            seen.add(claim.text)
            correction = f" (likely `{claim.correction}`)" if claim.correction else ""
            terse = verdict == "unverifiable" and claim.kind == "path"
            yield f"{where}{claim.line}: `{claim.text}`" + ("" if terse else f": {claim.evidence}") + correction


def _absent(contexts: Sequence[Context], names: Sequence[str], symbols: Symbols) -> Iterator[str]:
    added = {last_part(it.name) for context in contexts for it in promised_symbols(context) if it.action == "create"}
    samples = "\n".join(fence.text for context in contexts for fence in context.fences)
    words = {name: last_part(name) for name in names}
    absent = [name for name, word in words.items() if word not in added and not symbols.find(word)]
    absent = [name for name in absent if not places_of(samples, words[name])]
    for at in range(0, len(absent), 5):
        yield ", ".join(absent[at : at + 5])


def _definitions(names: Sequence[str], near: Sequence[str], symbols: Symbols) -> Iterator[str]:
    seen = set()
    for name in names:
        hits = symbols.find(last_part(name))
        found = symbols.definitions(name, [path for path in near if path in hits.lines]) if hits else []
        # A field that several types have says nothing about the one that the plan means.
        if found and len(found) <= 3 and len({it.owner for it in found}) == 1 and found[0].where not in seen:
            first = found[0]
            seen.add(first.where)
            value = f" = {first.value}" if first.value else ""
            head = first.signature.partition(" =")[0] if value else first.signature
            others = "".join(f", {it.where}" for it in found[1:])
            owner = f" (in {first.owner})" if first.owner and first.owner not in first.signature else ""
            yield f"{first.where}{others}: {(head + value)[:150]}{owner}"


def _files(paths: Sequence[str], contexts: Sequence[Context], symbols: Symbols) -> Iterator[str]:
    changed_first = sorted(paths, key=lambda path: not any(context.changes(path) for context in contexts))
    for path in changed_first:
        if path in symbols.repo.files:
            yield f"{path}: {len(symbols.text(path).splitlines())} lines"
        elif not symbols.repo.exists(path):
            yield f"{path}: not there yet"
