"""Whether a quote is true, and whether a reviewer has really seen the repository."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from planproof.document import Document, Span, find_quote
from planproof.document.quotes import nearest_passage, without_line_numbers
from planproof.repo import Repo
from planproof.repo.base import normal
from planproof.review.model import Evidence
from planproof.review.replies import Quote

PROOF_LENGTH = 20
_AROUND = 3  # lines of context
_WIDEST = 300


@dataclass
class Sources:
    """All that may be quoted."""

    repo: Repo
    documents: Sequence[Document]
    removed: Mapping[str, str] = field(default_factory=dict)
    """The lines that a change took out of each file. Its keys are the files under review."""
    said: Sequence[str] = ()
    """The user's own words."""
    copies: Mapping[str, str] = field(default_factory=dict)
    """The plan that each working copy in the run's folder stands for."""

    def verify_all(self, quotes: Sequence[Quote], outputs: Sequence[str] = ()) -> list[Evidence]:
        return [self.verify(quote, outputs) for quote in quotes]

    def any_true(self, quotes: Sequence[Quote], outputs: Sequence[str] = ()) -> bool:
        return any(self.verify(quote, outputs).source for quote in quotes)

    def verify(self, quote: Quote, outputs: Sequence[str] = ()) -> Evidence:
        """The quote with its source and its right line, or with no source."""
        path = self.name_of(quote.path)
        unproven = Evidence(path=path, line=quote.line, quote=quote.quote)
        if len(re.sub(r"\W", "", quote.quote)) < 3:  # a scrap stands anywhere, and proves nothing
            return unproven
        plans = [document for document in self.documents if path in (None, document.name)]
        for document in plans:
            if span := _nearest(document.locate(quote.quote), quote.line):
                return Evidence(line=span.line, quote=quote.quote, source="plan", plan=document.name)
        if path and not plans and (found := self._in_code(path, quote)):
            return found
        if path is None and any(find_quote(text, quote.quote) for text in self.said):
            return Evidence(quote=quote.quote, source="user")
        if path is None and any(find_quote(text, quote.quote) for text in outputs):
            return Evidence(quote=quote.quote, source="command")
        return unproven

    def name_of(self, path: str | None) -> str | None:
        """The repository's name for a path as a model wrote it."""
        if not path or not path.strip():
            return None
        if path in self.removed or any(path == document.name for document in self.documents):
            return path
        name = re.sub(r":\d+(-\d+)?$", "", path.strip().replace("\\", "/"))
        if Path(name).is_absolute():
            name = self.repo.relative(name) or name
        name = self.copies.get(name) or normal(name) or name
        # Another spelling of the plan's path must not reach the stale file on disk.
        return next((document.name for document in self.documents if self._same_file(name, document.name)), name)

    def why_not(self, quote: Quote) -> str:
        """A sentence that helps a model mend a quote that was not found."""
        path = self.name_of(quote.path)
        plans = [document.view for document in self.documents if path in (None, document.name)]
        text = "\n".join(plans) if plans or path is None else self.repo.read(path)
        if text is None:
            return f"{path} is no text file of the repository."
        near = nearest_passage(text, quote.quote)
        hint = f" The nearest passage is {text[near.start : near.end][:_WIDEST]!r}." if near else ""
        return f"{quote.quote[:80]!r} is not in {'the plan' if plans or path is None else path}.{hint}"

    def is_blind(self, evidence: Sequence[Evidence], prompt: str) -> bool:
        """Whether nothing shows that the reviewer could read: it quoted only what it was handed."""
        for item in evidence:
            if item.source in ("code", "removed") and (item.path in self.repo.tracked or item.path in self.removed):
                pieces = re.split(r"\.\.\.|…", without_line_numbers(item.quote))
                if any(_is_news(piece, prompt) for piece in pieces):
                    return False
        names = self.repo.tracked - {document.name for document in self.documents}
        return any(
            _is_news(line, prompt)
            for name in sorted(names, key=lambda name: (name.count("/"), name))
            for line in (self.repo.read(name) or "").splitlines()
        )

    def _same_file(self, one: str, other: str) -> bool:
        try:
            return one == other or (self.repo.root / one).samefile(self.repo.root / other)
        except (OSError, ValueError):
            return False

    def _in_code(self, path: str, quote: Quote) -> Evidence | None:
        spellings = [quote.quote]
        if path in self.removed:  # copied from the diff
            spellings.append(re.sub(r"(?m)^[-+]", "", quote.quote))
        text = self.repo.read(path) or ""
        for spelling in spellings:
            if span := _nearest(find_quote(text, spelling), quote.line):
                found = Evidence(path=path, line=span.line, quote=spelling, source="code")
                if path in self.repo.files:  # an ignored file may hold secrets beside what was quoted
                    first, last = max(span.line - _AROUND, 1), span.line + text.count("\n", span.start, span.end)
                    lines = text.split("\n")[first - 1 : min(last + _AROUND, first + 30)]
                    found.context, found.context_line = [line.rstrip("\r")[:_WIDEST] for line in lines], first
                return found
        if any(find_quote(self.removed.get(path, ""), spelling) for spelling in spellings):
            return Evidence(path=path, line=quote.line, quote=spellings[-1], source="removed")
        # A passage of the diff that runs from removed lines into added ones.
        sides = [re.sub(rf"(?m)^[{sign}].*\n?", "", quote.quote) for sign in "-+"]
        if path in self.removed and all(side.strip() and side != quote.quote for side in sides):
            gone = "\n".join(re.findall(r"(?m)^-(.*)", quote.quote))
            if find_quote(self.removed[path], gone):
                return self._in_code(path, quote.model_copy(update={"quote": sides[0]}))
        return None


def _is_news(text: str, prompt: str) -> bool:
    return len(" ".join(text.split())) >= PROOF_LENGTH and not find_quote(prompt, text)


def _nearest(spans: Sequence[Span], line: int | None) -> Span | None:
    return min(spans, key=lambda span: abs(span.line - (line or 0)), default=None)


def true_ones(evidence: Sequence[Evidence]) -> list[Evidence]:
    """The verified quotes; or all of them where none is, so that the user sees what was claimed."""
    return [item for item in evidence if item.source] or list(evidence)
