"""Measure `check --against` and the dossier's leads on real plans, each with the commit that finished its work.

The truth comes from git and from a plain reading of the plan's text, not from planproof:

- A file promise was kept if `git diff --name-only --no-renames` lists that path, or one that ends with it.
- A symbol promise was kept if `git grep -w` finds the name outside documents at the last commit and not at the first.
- A promised file is one that a line such as "- Modify: `path`" names, and that the work changed. A few of each plan's
  are put back as they were, one at a time, in a commit of a scratch repository. The check must call each missing.
- A lead is a hit if the case lists it as `omitted`: changed by the work, and never hinted at by the plan.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from planproof.document import parse
from planproof.facts import check_plans, read_plans
from planproof.facts.delivery import hold_against
from planproof.facts.dossier import build_dossier
from planproof.facts.leads import find_leads
from planproof.repo import open_repo
from planproof.repo.changes import list_changes
from planproof.repo.symbols import Symbols

PROMISED = re.compile(
    r"(?m)^\s*(?:[-*] |\d+\. )?(?:\[[ xX]\] )?(?:T?[\d.]+ )?(?:\[\w+\] )*\**"
    r"(?:Create|Modify|Update|Delete|Test|File|修改|新建|新增|创建)\**[:：]?\**\s*`([\w./-]+/[\w.-]+\.\w+)[`:]"
)
AUTHOR = {f"GIT_{who}_{what}": "benchmark" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def git(clone, *args, stdin=""):
    argv = ["git", "-C", str(clone), "-c", "core.quotePath=false", *args]
    done = subprocess.run(argv, input=stdin.encode(), capture_output=True, env=os.environ | AUTHOR)
    if done.returncode > 1:
        sys.exit(done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace")


def find_clone(clones, repo):
    folder = clones / repo.replace("/", "+")
    if not folder.is_dir():
        sys.exit(f"no clone of {repo} at {folder}")
    return (folder / "repo" if (folder / "repo").is_dir() else folder).resolve()


def borrow(clone, scratch):
    """An empty repository that can read the clone's objects, so that nothing is written to the clone."""
    git(scratch, "init", "-q")
    objects = clone / git(clone, "rev-parse", "--git-path", "objects").strip()
    (scratch / ".git/objects/info/alternates").write_text(f"{objects}\n")
    return scratch


def without(repo, case, path):
    """A commit that holds all of the work except its change to one file."""
    git(repo, "read-tree", case["impl"])
    entry = git(repo, "ls-tree", case["base"], "--", path) or f"0 {'0' * len(case['base'])}\t{path}\n"
    git(repo, "update-index", "--index-info", stdin=entry)
    return git(
        repo, "commit-tree", git(repo, "write-tree", "--missing-ok").strip(), "-p", case["base"], "-m", "dropped"
    ).strip()


def promises(document, before, commit):
    after = open_repo(before.root, commit)
    delivery = hold_against([document], before, after, list_changes(after, before.rev))
    return [promise for step in delivery.steps for promise in step.promises]


def is_meant(name, path):
    return f"/{path}".endswith(f"/{name}")


def was_kept(clone, case, promise, changed):
    if promise.kind == "file":
        return any(is_meant(promise.name, path) or path.startswith(f"{promise.name}/") for path in changed)
    word = re.split(r"\.|::", promise.name)[-1]
    then, now = (bool(git(clone, "grep", "-lIwF", word, case[end], "--", ":!*.md")) for end in ("base", "impl"))
    return (then, now) == ((True, False) if promise.action == "delete" else (False, True))


def measure_promises(clone, case, document, drops, tally, tell):
    changed = git(clone, "diff", "--name-only", "--no-renames", case["base"], case["impl"]).splitlines()
    before = open_repo(clone, case["base"])
    for promise in {(it.kind, it.name, it.action): it for it in promises(document, before, case["impl"])}.values():
        if was_kept(clone, case, promise, changed):
            tally[f"kept_{promise.kind}s"] += 1
            if not promise.delivered:
                tally[f"kept_{promise.kind}s_called_missing"] += 1
                tell(f"CALLED MISSING {promise.line} {promise.action} {promise.name}: {promise.evidence}")
        elif not promise.delivered:
            tally[f"unkept_{promise.kind}s_called_missing" + ("" if promise.sure else "_unsure")] += 1
            if promise.sure:
                tell(f"NOT KEPT {promise.name}: {promise.evidence} | {document.line_text(promise.line).strip()}")
    promised = sorted(set(PROMISED.findall(document.text)) & set(changed) - {case["plan"]})
    chosen = promised[:: -(-len(promised) // drops)] if promised and drops else []
    for path in chosen:
        found = promises(document, before, without(clone, case, path))
        noticed = [it for it in found if not it.delivered and it.kind == "file" and is_meant(it.name, path)]
        tally.update(dropped=1, dropped_noticed=bool(noticed), dropped_noticed_surely=any(it.sure for it in noticed))
        if not any(it.sure for it in noticed):
            tell(f"{'UNSURE' if noticed else 'UNNOTICED'} {path}")


def measure_leads(clone, case, document, tally):
    repo = open_repo(clone, case["base"])
    leads = [lead.path for lead in find_leads(read_plans([document], repo), Symbols(repo))]
    omitted = set(case["omitted"]) & repo.files
    changed = set(git(clone, "diff", "--name-only", "--no-renames", case["base"], case["impl"]).splitlines())
    tally.update(omitted=len(omitted), plans_with_omissions=bool(omitted), plans_helped=not omitted.isdisjoint(leads))
    for label, some in (("leads", leads), ("top3_leads", leads[:3])):
        tally[label] += len(some)
        tally[f"{label}_omitted"] += len(omitted.intersection(some))
        tally[f"{label}_changed"] += len(changed.intersection(some))
    facts = check_plans([document], repo)
    start = time.perf_counter()
    build_dossier([document], facts, open_repo(clone, case["base"]))
    tally["slowest_dossier_ms"] = max(tally["slowest_dossier_ms"], round(1000 * (time.perf_counter() - start)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=Path, required=True, help="JSON: repo, plan, plan_commit, base, impl, omitted")
    parser.add_argument("--clones", type=Path, required=True, help="folder of mirrors named owner+name")
    parser.add_argument("--measure", choices=["promises", "leads", "all"], default="all")
    parser.add_argument("--drops", type=int, default=4, help="the most files to drop from one plan's work")
    parser.add_argument("--verbose", action="store_true", help="list every mistake, and every promise not kept")
    args = parser.parse_args()
    tally = Counter()
    for case in (it for it in json.loads(args.cases.read_text()) if it.get("impl")):

        def tell(message, case=case):
            if args.verbose:
                print(case["plan"], message, flush=True)

        clone = find_clone(args.clones, case["repo"])
        document = parse(git(clone, "show", f"{case['plan_commit']}:{case['plan']}"), case["plan"])
        tally["plans"] += 1
        if args.measure != "leads":
            with tempfile.TemporaryDirectory() as scratch:
                measure_promises(borrow(clone, Path(scratch)), case, document, args.drops, tally, tell)
        if args.measure != "promises":
            measure_leads(clone, case, document, tally)
    print(json.dumps(dict(sorted(tally.items())), indent=1))


if __name__ == "__main__":
    main()
