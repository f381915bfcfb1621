"""Which lenses review, and which agent looks through each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from planproof.document import Document
from planproof.errors import PlanproofError
from planproof.facts import check_plans
from planproof.facts.signals import high_risk, ui_signals
from planproof.repo import Repo
from planproof.review.events import Panel
from planproof.review.lenses import OWN_FOLDER, Lens, builtin_lenses, own_lenses
from planproof.review.options import Options
from planproof.review.state import State

_ALONE, _SEVERAL = "combined", ("correctness", "completeness", "risk")


@dataclass(frozen=True)
class Seat:
    """One reviewer: a lens, an agent and, where the diff is split, its part of it."""

    id: str
    lens: Lens
    agent: str
    part: int | None = None


def choose_panel(options: Options, documents: Sequence[Document], repo: Repo, agents: int) -> Panel:
    notes = []
    risk = "you said so (--high-risk)" if options.high_risk else None
    if options.high_risk is None and documents:
        risk = high_risk(documents, check_plans(documents, repo, ignore=options.ignore, together=True))
    own = own_lenses(repo)
    if options.lens:
        names = options.lens
    elif options.reviewers:
        names = list(islice(cycle(_SEVERAL), options.reviewers)) if options.reviewers > 1 else [_ALONE]
    else:
        names = (options.high_risk_lenses if risk else None) or options.lenses
        if options.ui_lenses:
            has_ui, why = _has_ui(options, documents)
            names = [*names, *options.ui_lenses] if has_ui else names
            notes.append(f"{'UI' if has_ui else 'Non-UI'} review with {len(names)} lenses: {why}.")
        names = [*names, *(lens.name for lens in own if lens.name not in names)]
    known = {lens.name: lens for lens in [*builtin_lenses(), *own]}
    if unknown := [name for name in names if name not in known]:
        raise PlanproofError(f"no lens {unknown[0]!r}. Use {', '.join(known)}, or add it to {OWN_FOLDER}/.")
    lenses = islice(cycle(known[name] for name in names), max(len(names), agents))  # every agent gets one
    return Panel(lenses=list(lenses), high_risk=risk, notes=notes)


def _has_ui(options: Options, documents: Sequence[Document]) -> tuple[bool, str]:
    if options.ui is not None:
        return options.ui, f"you said so ({'--ui' if options.ui else '--no-ui'})"
    signals = ui_signals(documents)
    return bool(signals), f"the plan speaks of {', '.join(signals[:6])}" if signals else "no UI signals in the plan"


def seats(state: State) -> list[Seat]:
    parts = sorted({file.part for file in state.files if file.part})
    seen: Counter[str] = Counter()
    found = []
    for lens, agent in zip(state.panel.lenses, cycle(state.reviewers)):
        seen[lens.name] += 1
        name = lens.name if seen[lens.name] == 1 else f"{lens.name}-{seen[lens.name]}"
        found.append(Seat(name, lens, agent, parts[0] if parts else None))
        found += [Seat(f"{name} part {part}", lens, agent, part) for part in parts[1:]]
    return found
