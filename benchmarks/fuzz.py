"""Fuzz the two readers, the editor and the claim extraction, for crashes, broken promises and super-linear time.

    python benchmarks/fuzz.py --target markdown --seconds 600

Each case comes from its seed alone, so `--seed N --cases 1` repeats a failure. Exits 1 if anything was found.
"""

import argparse
import random
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from planproof.document import Edit, EditFaults, apply_code_edits, apply_edits, decode, parse, with_review_block
from planproof.errors import PlanproofError
from planproof.facts import apply_corrections, check_plans
from planproof.repo import open_repo

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = {"md": ROOT / "examples/docs/plans/refunds.md", "html": ROOT / "tests/document/plan.html"}
COMMON = [
    *"\n \t\r`*_~|\\/.:,()[]{}<>&\"'#-=@$%!?1aAé中😀…\u202e\u00a0\x0c",
    *("\r\n", "\n\n", "...", "../", "**", "a.py", "src/a/", ":12", ":1-", "#L3", "::", "()", "a_b", "A.b", "9" * 30),
    *("Create: ", "Modify: ", "Delete ", "Run: ", " in ", " is ", "there is no ", "lines 3-9 ", "修改 ", "(new)"),
    *("`shop/orders.py`", "`Gateway.credit`", "`make test`", "cd a && ", "npm run ", "pytest ", "Python 3.", "├── "),
]
MARKUP = {
    "md": ["\n- ", "\n  - ", "\n1. ", "- [x] ", "\n# ", "\n> ", "\n```\n", "```sh\n", "\n|a|b|\n|-|-|\n", "---\n"],
    "html": [
        *(f"<{slash}{tag}>" for tag in ("p", "li", "ul", "td", "tr", "pre", "code", "dd", "h2") for slash in ("", "/")),
        *("<div>", "<a ", "<br>", "<script>", "&amp;", "&#", '<a b="', "<![", "<table>", "<input type=checkbox>"),
        *('<div class="step-card">', '<li class="file-dir">', '<span class="file-badge-new">', '<p class="step-why">'),
    ],
}
SHARED_MARKUP = ["<!--", "-->", "](", "<!-- planproof: ignore -->", "<!-- planproof:review ", "<details>"]
SMALL, FACTOR = 12_000, 8  # characters of the smaller input of a timing, and how much larger the other is
TIMED_EVERY = 100  # a timed case costs as much as a few hundred others
SLACK = 3  # times the linear cost that still counts as noise; quadratic time gives FACTOR
Target = Callable[[str, str, random.Random], None]


def noise(kind: str, rng: random.Random, most: int) -> str:
    tokens = rng.choices([COMMON, MARKUP[kind], SHARED_MARKUP], [6, 3, 1], k=rng.randint(1, most))
    return "".join(map(rng.choice, tokens))


def mutated(kind: str, rng: random.Random) -> str:
    if rng.random() < 0.3:
        return noise(kind, rng, 120)
    text = SAMPLES[kind].read_text(encoding="utf-8")
    for _ in range(rng.randint(0, 8)):
        at, source = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        added = rng.choice([noise(kind, rng, 6), text[source : source + rng.randint(1, 200)], ""])
        text = text[:at] + added + text[at + rng.choice([0, 1, 40]) :]
    return text


def read(text: str, kind: str, rng: random.Random) -> None:
    document = parse(text, f"plan.{kind}")
    assert "".join(section.view for section in document.sections) == document.view, "sections do not cover the view"
    for block in document.blocks:
        assert 0 <= block.start <= block.end <= len(text), f"{block} lies outside the text"
        assert "".join(piece.text for piece in block.pieces) == block.text, f"{block} is not its pieces"
    reviewed = parse(with_review_block(document, "Review", [("Risks", [noise(kind, rng, 9)])]), document.name)
    if "planproof:review" not in text:
        assert reviewed.fingerprint == document.fingerprint, "the review block changed the fingerprint"
    with suppress(PlanproofError):
        data = text.encode(rng.choice(["utf-8", "utf-16", "cp1252", "gb18030"]), "replace")
        source = decode(data, "plan")
        assert source.encode(source.text) == data, "decoding lost bytes"


def edit(text: str, kind: str, rng: random.Random) -> None:
    document = parse(text, f"plan.{kind}")
    view, edits = document.view, []
    for _ in range(rng.randint(1, 3)):
        at = int(rng.random() * len(view))
        anchor = view[at : at + rng.choice([3, 20, 150])]
        anchor = rng.choice([anchor, anchor.replace("`", ""), f"{anchor[:9]} ... {anchor[-9:]}", noise("md", rng, 4)])
        new = rng.choice(["", "new words", anchor + " more", noise("md", rng, 8), "<script>x</script>"])
        edits.append(Edit(rng.choice(["replace", "insert_after"]), anchor, new, view.count("\n", 0, at) + 1))
        assert all(0 <= span.start <= span.end <= len(text) for span in document.locate(anchor))
    with suppress(EditFaults):
        edited = apply_edits(document, edits).text
        assert kind == "md" or edited.count("<script>x") <= text.count("<script>x"), "text became markup"
    with suppress(EditFaults):
        apply_code_edits(text, edits)


@cache
def example_repo():
    return open_repo(ROOT / "examples")


def claims(text: str, kind: str, rng: random.Random) -> None:
    document = parse(text, f"docs/plans/plan.{kind}")
    (facts,) = check_plans([document], example_repo())
    assert all(0 <= claim.start <= claim.end <= len(text) for claim in facts.claims), "a claim lies outside the text"
    apply_corrections(document, facts.claims)


TARGETS: dict[str, tuple[Target, tuple[str, ...]]] = {
    "markdown": (read, ("md",)),
    "html": (read, ("html",)),
    "editor": (edit, ("md", "html")),
    "claims": (claims, ("md", "md", "html")),
}


def cost(target: Target, text: str, kind: str, seed: int) -> float:
    """Processor time, so that other work on the machine does not count."""
    start = time.process_time()
    target(text, kind, random.Random(seed))
    return time.process_time() - start


def check_growth(target: Target, kind: str, rng: random.Random, seed: int) -> None:
    """Repeat a short unit, as pathological inputs do. A suspect is timed again at a larger size."""
    head, unit, tail = noise(kind, rng, 3), noise(kind, rng, 4), noise(kind, rng, 2)
    times = SMALL // len(unit)

    def grows(small: int, large: int) -> bool:
        before, after = (cost(target, head + unit * count + tail, kind, seed) for count in (small, large))
        return after > 0.25 and after > SLACK * (large / small) * before

    # The first, cheap pair catches quadratic time before it can take minutes.
    for small, large in ((times // FACTOR, times), (times, times * FACTOR)):
        assert not (grows(small, large) and grows(small, large)), f"super-linear: {head!r} + {unit!r} * n + {tail!r}"


def run_case(name: str, seed: int) -> str | None:
    """What went wrong, if anything."""
    target, kinds = TARGETS[name]
    rng = random.Random(seed)
    kind, text = rng.choice(kinds), ""
    try:
        if seed % TIMED_EVERY == 0:
            check_growth(target, kind, rng, seed)
        else:
            target(text := mutated(kind, rng), kind, rng)
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        saved = Path(tempfile.gettempdir(), f"planproof-fuzz-{name}-{seed}.{kind}")
        if text:
            saved.write_bytes(text.encode())
        return f"{Path(where.filename).name}:{where.lineno} ({kind}) {error!r}" + (f"\n    {saved}" if text else "")
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--target", choices=TARGETS, action="append", help="repeatable; default: all")
    parser.add_argument("--seconds", type=float, default=10, help="for each target")
    parser.add_argument("--seed", type=int, default=1, help="of the first case")
    parser.add_argument("--cases", type=int, default=sys.maxsize, help="stop after this many")
    arguments = parser.parse_args()
    failed = False
    for name in arguments.target or TARGETS:
        deadline, seed, faults = time.monotonic() + arguments.seconds, arguments.seed, set()
        while time.monotonic() < deadline and seed < arguments.seed + arguments.cases:
            if (fault := run_case(name, seed)) and fault.split("\n")[0] not in faults:
                faults.add(fault.split("\n")[0])
                print(f"{name}, seed {seed}: {fault}", flush=True)
            seed += 1
        timed = sum(number % TIMED_EVERY == 0 for number in range(arguments.seed, seed))
        print(f"{name}: {seed - arguments.seed} cases ({timed} timed), {len(faults)} faults", flush=True)
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
