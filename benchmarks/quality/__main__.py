"""Plan quality with a real model: planproof's presets against one plain request to review and one to fix.

    python benchmarks/quality --faults F.json --claims C.json --omissions O.json --clones DIR --work DIR --agent SPEC

Everything is kept under --work, so the command can be run again at no cost. With `--agent host` it prints the prompts
that wait, and exits 5: have each answered by a model that has seen nothing else, and run it again.
docs/benchmarks.md describes the case files.
"""

import argparse
import hashlib
import json
import re
import statistics
import sys
from pathlib import Path

from cases import Case, checkout, load
from entrants import RIVAL, Entry, Waiting, plain_review, rival, with_preset
from labels import label

KINDS = ("faults", "claims", "omissions")


def measure(args, case: Case) -> dict[str, dict]:
    """Every entrant's figures for one case. Raises Waiting with all the prompts that can be answered now."""
    home = args.work / case.key
    repo = checkout(case, home / "repo")
    entries, cold, waiting = {}, {}, []

    def hidden(*parts):  # a folder's name must not tell a grader whose work it holds
        return home / hashlib.sha256(" ".join(parts).encode()).hexdigest()[:6]

    for name in args.entrants:
        try:
            if name == RIVAL:
                entries[name] = rival(args.agent, repo, hidden(name), case)
            else:
                entries[name] = with_preset(args.agent, repo, hidden(name), case, name, args.review_with)
            if args.cold:
                cold[name] = plain_review(args.agent, repo, hidden("cold", name), case, entries[name].final)
        except Waiting as tasks:
            waiting += tasks.prompts
    try:
        scores = (
            label(args.agent, repo, hidden("labels", *entries), case, entries)
            if len(entries) == len(args.entrants)
            else {}
        )
    except Waiting as tasks:
        waiting += tasks.prompts
    if waiting:
        raise Waiting(waiting)
    return {name: _row(case, entry, scores[name], cold.get(name)) for name, entry in entries.items()}


def _row(case: Case, entry: Entry, scores: dict, cold: list[dict] | None) -> dict:
    return {
        "case": case.key,
        "kind": case.kind,
        "planted": len(case.planted),
        **scores,
        "findings": len(entry.findings),
        "omitted": len(case.omitted),
        "omitted_named": sum(_names(entry.final, path) and not _names(case.text, path) for path in case.omitted),
        "cold_blocking": None if cold is None else sum(each["severity"] == "blocking" for each in cold),
        "growth": len(entry.final.encode()) / len(case.text.encode()) - 1,
        **entry.run,
    }


def _names(text: str, path: str) -> bool:
    """Whether the text has the path, or an end of it that is not part of another path."""
    parts = path.split("/")
    ends = "|".join(re.escape("/".join(parts[n:])) for n in range(len(parts)))
    return re.search(rf"(?<![\w/.-])(?:\./)?(?:{ends})(?![\w-])", text) is not None


def totals(rows: list[dict]) -> dict:
    def total(key, kind=None):
        return sum(row.get(key) or 0 for row in rows if kind in (None, row["kind"]))

    figures = {
        "plans": len(rows),
        **{
            f"{key}_{kind}": f"{total(key, kind)}/{total('planted', kind)}"
            for key in ("found", "mended")
            for kind in KINDS[:2]
        },
        "omitted_named": f"{total('omitted_named')}/{total('omitted')}",
        "findings": total("findings"),
        "gating_right": f"{total('gating_right')}/{total('gating')}",
        "cold_blocking": total("cold_blocking") if rows[0]["cold_blocking"] is not None else None,
        "median_growth": f"{statistics.median(row['growth'] for row in rows):.1%}",
    }
    if "outcome" in rows[0]:
        settled = sum(
            (row["rounds"] <= 3 and row["outcome"] == "approved") or row["real_questions"] > 0 for row in rows
        )
        figures |= {
            "approved": sum(row["outcome"] == "approved" for row in rows),
            "settled_in_3_rounds": f"{settled}/{len(rows)}",
            "sent_back": f"{total('sent_back')}/{total('calls') - total('sent_back')}",
            "median_calls": statistics.median(row["calls"] for row in rows),
            "median_rounds": statistics.median(row["rounds"] for row in rows),
            "kb_sent_received": f"{total('sent') // 1000}/{total('received') // 1000}",
        }
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for kind in KINDS:
        parser.add_argument(f"--{kind}", type=Path, metavar="FILE")
    parser.add_argument("--clones", type=Path, required=True, help="a folder of mirrors named owner+name")
    parser.add_argument("--work", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--agent", required=True)
    parser.add_argument("--review-with", help="another agent for planproof's reviewers")
    parser.add_argument("--entrants", nargs="+", default=["standard", RIVAL], help="presets, and rival")
    parser.add_argument("--count", type=int, default=6, help="plans of each kind")
    parser.add_argument("--skip", type=int, default=0, help="start later in the order, to tune on other plans")
    parser.add_argument("--no-cold", dest="cold", action="store_false", help="leave out the cold reviews")
    args = parser.parse_args()
    files = {kind: file for kind in KINDS if (file := getattr(args, kind))}
    results, waiting = [], []
    for case in (case for kind, file in files.items() for case in load(kind, file, args.clones, args.count, args.skip)):
        try:
            results.append(measure(args, case))
        except Waiting as tasks:
            waiting += tasks.prompts
    if waiting or not results:
        print(*(prompt for prompt in waiting if not prompt.with_name("reply.json").exists()), sep="\n")
        return 5 if waiting else 2
    rows = {name: [result[name] for result in results] for name in args.entrants}
    print(json.dumps({name: {"totals": totals(own), "cases": own} for name, own in rows.items()}, indent=1))
    return 0


sys.exit(main())
