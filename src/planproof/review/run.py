"""A run that is open: its journal, the state that follows from it, and what the steps of the loop need at hand."""

from collections.abc import Iterable
from functools import cache, lru_cache

from pydantic import TypeAdapter, ValidationError

from planproof.document import Document, parse
from planproof.repo import Repo
from planproof.review.events import AnyEvent, Event, Started
from planproof.review.ledger import Ledger
from planproof.review.progress import Listener, Progress
from planproof.review.state import State
from planproof.runs.folder import RunFolder
from planproof.runs.store import Store
from planproof.runs.trust import is_trusted, seal


@cache
def _events() -> TypeAdapter[AnyEvent]:
    return TypeAdapter(AnyEvent)


document_of = lru_cache(maxsize=64)(parse)


class Run:
    def __init__(self, repo: Repo, store: Store, folder: RunFolder, lines: list[bytes]) -> None:
        self.repo, self.store, self.folder = repo, store, folder
        self.listener: Listener | None = None
        self._first_line = lines[0]
        for number, line in enumerate(lines, 1):
            try:
                event = _events().validate_json(line)
                if number > 1:
                    self.state.apply(event)
                elif isinstance(event, Started):
                    self.state: State = State(event)
                else:
                    raise folder.journal.damaged(number)
            except (ValidationError, LookupError, StopIteration):
                raise folder.journal.damaged(number) from None

    @classmethod
    def open(cls, repo: Repo, store: Store, folder: RunFolder) -> "Run":
        return cls(repo, store, folder, folder.journal.read())

    @classmethod
    def begin(cls, repo: Repo, store: Store, folder: RunFolder, start: Started) -> "Run":
        entry = start.model_dump()
        seal(folder.journal.path, folder.journal.next_line(entry))  # first: a journal without a seal cannot resume
        return cls(repo, store, folder, [folder.journal.append(entry)])

    @property
    def trusted(self) -> bool:
        return is_trusted(self.folder.journal.path, self._first_line)

    def record(self, event: Event) -> None:
        """Put the event on disk, then let the state follow from what is there, exactly as it will on resume."""
        self.state.apply(_events().validate_json(self.folder.journal.append(event.model_dump())))

    def tell(self, progress: Progress) -> None:
        if self.listener:
            self.listener(progress)

    def look_again(self) -> None:
        """Forget the listing of the repository's files."""
        self.repo = type(self.repo)(self.repo.root)

    @property
    def documents(self) -> list[Document]:
        """The working copy of the plan."""
        return documents_of(self.state.texts.items())

    def ledger(self, round: int | None = None) -> Ledger:
        return Ledger(self.state.findings, self.state.round if round is None else round, self.state.options.gates)

    def shown(self, name: str = "") -> str:
        """The path of a file of this run, from the repository's root where it lies inside."""
        path = self.folder.path / name
        return path.relative_to(self.repo.root).as_posix() if path.is_relative_to(self.repo.root) else str(path)


def documents_of(texts: Iterable[tuple[str, str]]) -> list[Document]:
    return [document_of(text, name) for name, text in texts]
