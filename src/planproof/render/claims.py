"""A check as text, in the manner of a compiler: the place, the plan's line, the evidence, the correction."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.cells import cell_len

from planproof.document import Document
from planproof.facts import Claim
from planproof.render.check_result import VERDICTS, CheckResult
from planproof.render.plain import one_line, plain
from planproof.render.screen import Screen

if TYPE_CHECKING:
    from planproof.facts.delivery import Delivery, Promise
    from planproof.facts.since import Broken

STYLES = {"error": "bold red", "warning": "bold yellow", "confirmed": "green", "planned": "cyan", "unverifiable": "dim"}
STEP_STYLES = {"done": "green", "partial": "bold yellow", "missing": "bold red", "unknown": "dim"}
MOST_UNPLANNED = 20
Namer = Callable[[str], str]


def check_text(result: CheckResult, *, width: int, color: bool, verbose: bool = False, name: Namer = str) -> str:
    """`name` spells a plan's path for the reader, who may stand in a subfolder. No final newline."""
    screen = Screen(width, color)
    if result.delivery is not None:
        _delivery(screen, result.delivery, name, verbose)
    elif result.broken is not None:
        _broken(screen, result, result.broken, name)
    else:
        _claims(screen, result, name, verbose)
    screen.gap()
    for path in result.skipped if verbose or len(result.skipped) <= 3 else ():
        screen.text(f"Skipped {one_line(name(path))}: it is marked completed.", style="dim")
    if len(result.skipped) > 3 and not verbose:
        screen.text(f"Skipped {len(result.skipped)} plans that are marked completed; --verbose names them.")
    for line in closing_lines(result):
        screen.text(line)
    return str(screen)


def _claims(screen: Screen, result: CheckResult, name: Namer, verbose: bool) -> None:
    for plan in result.plans:
        path = one_line(name(plan.path))
        for claim in plan.fixes if result.written else ():
            change = f"{one_line(claim.text)} -> {one_line(claim.correction or '')}"
            _headline(screen, f"{path}:{claim.line}", "fixed", "green", change)
        for claim in plan.claims if verbose else ():
            if claim.verdict != "refuted":
                evidence = f" ({one_line(claim.evidence)})" if claim.evidence else ""
                what = f"{_short(claim.text)}{evidence}"
                _headline(screen, f"{path}:{claim.line}", claim.verdict, STYLES[claim.verdict], what)
        for claim in plan.claims:
            if claim.verdict == "refuted":
                _diagnostic(screen, plan.document, path, claim)
        for note in plan.notes:
            screen.gap()
            _headline(screen, path, "note", "bold", note)
        screen.gap()


def _headline(screen: Screen, place: str, word: str, style: str, text: str) -> None:
    """`place: word: text`, which editors can jump to. Text that does not fit goes on the lines below."""
    head = f"{screen.paint(f'{place}:', 'bold')} {screen.paint(f'{word}:', style)}"
    room, words = screen.width - cell_len(f"{place}: {word}:"), one_line(text).split(" ")
    while words and cell_len(words[0]) < room:
        room -= cell_len(words[0]) + 1
        head += f" {words.pop(0)}"
    screen.lines.append(head)
    if words:
        screen.text(" ".join(words), indent=4)


def _diagnostic(screen: Screen, document: Document, path: str, claim: Claim) -> None:
    severity = claim.severity or "warning"
    margin, stop = document.lines.start(claim.line), document.lines.end(claim.line)
    start = min(max(claim.start, margin), stop)
    end = min(max(claim.end, start), stop)
    screen.gap()
    _headline(screen, f"{path}:{claim.line}:{start - margin + 1}", severity, STYLES[severity], claim.evidence)
    gutter = f"{claim.line:>4} | "
    room = screen.width - len(gutter)
    around = (document.text[max(margin, start - 300) : start], document.text[end : min(stop, end + 300)])
    before, marked, after = _window(around[0], document.text[start:end][:300], around[1], room)
    screen.lines.append(screen.paint(gutter, "dim") + (before + marked + after).rstrip())
    carets = screen.paint("^" * max(cell_len(marked), 1), STYLES[severity])
    screen.lines.append(screen.paint(f"{'|':>{len(gutter) - 1}} ", "dim") + " " * cell_len(before) + carets)
    if claim.correction:
        _remark(screen, claim, "fix" if claim.sure else "perhaps", claim.correction)


def _remark(screen: Screen, claim: Claim, label: str, text: str) -> None:
    screen.text(text, indent=len(f"{claim.line:>4} "), label=f"= {label}: ", label_style="cyan")


def _window(before: str, marked: str, after: str, room: int) -> tuple[str, str, str]:
    """As much of a line as fits, around the part that matters."""
    before, marked, after = (plain(part).replace("\t", " ") for part in (before.lstrip(), marked, after.rstrip()))
    if cell_len(before + marked + after) <= room:
        return before, marked, after
    marked = _cut(marked, room - 6)
    spare = room - cell_len(marked)
    before = _cut(before[::-1], max(spare // 2, spare - cell_len(after)))[::-1]
    return before, marked, _cut(after, spare - cell_len(before))


def _cut(text: str, room: int) -> str:
    if cell_len(text) <= room:
        return text
    text = text[:room]
    while text and cell_len(text) > room - 3:
        text = text[:-1]
    return f"{text}..."


def _short(text: str) -> str:
    return _cut(one_line(text), 120)


def _broken(screen: Screen, result: CheckResult, broken: tuple[Broken, ...], name: Namer) -> None:
    documents = {plan.path: plan.document for plan in result.plans}
    for it in broken:
        _diagnostic(screen, documents[it.plan], one_line(name(it.plan)), it.claim)
        _remark(screen, it.claim, "broken by", one_line(str(it.commit or "changes that are not committed yet")))


def _delivery(screen: Screen, delivery: Delivery, name: Namer, verbose: bool) -> None:
    plan = None
    for step in delivery.steps:
        if step.state == "unknown" and not verbose:
            continue
        if step.plan != plan:
            screen.heading(name(plan := step.plan))
        title = f"{_short(step.title)} (line {step.line}{', ticked with nothing to show' * step.empty_tick})"
        screen.text(title, indent=2, label=f"{step.state:<9}", label_style=STEP_STYLES[step.state])
        for promise in step.promises:
            if verbose or not promise.delivered:
                _promise(screen, promise)
    if delivery.unplanned:
        screen.heading("Changed, but not in the plan")
        shown = delivery.unplanned if verbose else delivery.unplanned[:MOST_UNPLANNED]
        for path in shown:
            screen.whole(path, label="  ")
        if more := len(delivery.unplanned) - len(shown):
            screen.text(f"and {more} more; --verbose lists them", indent=2, style="dim")


def _promise(screen: Screen, promise: Promise) -> None:
    label, style = ("has", "green") if promise.delivered else ("lacks", "red") if promise.sure else ("unsure", "dim")
    screen.text(one_line(f"{promise.name}: {promise.evidence}"), indent=11, label=f"{label} ", label_style=style)


def closing_lines(result: CheckResult) -> list[str]:
    """Always say what was looked at, so that silence does not read as proof."""
    if (delivery := result.delivery) is not None:
        states: list[str] = [step.state for step in delivery.steps]
        words = {"done": "done", "partial": "partial", "missing": "missing", "unknown": "with nothing to look up"}
        tally = ", ".join(f"{states.count(state)} {word}" for state, word in words.items())
        broken, unplanned = _count(len(delivery.missing), "promise"), _count(len(delivery.unplanned), "file")
        return [f"{_count(len(states), 'step')}: {tally}.", f"{broken} not kept, {unplanned} unplanned."]
    counts, lines = result.counts, []
    if result.broken is not None:
        lines.append(f"{_count(len(result.broken), 'claim')} held then and no longer {_does(len(result.broken))}.")
    elif counts["refuted"] or result.written:
        fixed = sum(len(plan.fixes) for plan in result.plans) if result.written else 0
        sure = sum(claim.sure and claim.verdict == "refuted" for claim in result.claims)
        faults = f"{_count(counts['errors'], 'error')}, {_count(counts['warnings'], 'warning')}"
        lines.append(f"Fixed {fixed}. Left: {faults}." if fixed else f"{faults}.")
        if sure:
            lines[-1] += f" --fix corrects {sure}; --diff shows how."
    total = sum(counts[verdict] for verdict in VERDICTS)
    where = f" in {len(result.plans)} plans" if len(result.plans) > 1 else ""
    lines.append(f"{_count(total, 'claim')}{where}: {', '.join(f'{counts[word]} {word}' for word in VERDICTS)}.")
    if result.plans and not counts["confirmed"] and not counts["refuted"]:
        lines.append("Nothing was confirmed, so this proves nothing about the plan.")
    return lines


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _does(number: int) -> str:
    return "does" if number == 1 else "do"
