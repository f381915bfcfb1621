"""Kill runs at random moments, and see that nothing is lost.

    python benchmarks/faults.py --runs 500

Each run is compared with an undisturbed one, so the agent must answer alike each time: the default is scripted.
"""

import argparse
import json
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stage import PLANPROOF, library_in, scripted

when, review, revision, edit = scripted.when, scripted.review, scripted.revision, scripted.edit
CODE = "library/loans.py"
WAYS = {
    "standard": ["review", scripted.PLAN_NAME, "--high-risk", "--write"],
    "team": ["review", scripted.PLAN_NAME, "--preset", "team"],
    "converge": ["review", scripted.PLAN_NAME, "--preset", "converge", "--high-risk", "--write"],
    "adversarial": ["review", scripted.PLAN_NAME, "--preset", "adversarial", "--write"],
    "cross": ["review", scripted.PLAN_NAME, "--preset", "cross", "--no-baseline", "--write"],
    "harden": ["plan", "Let readers renew a loan", "--no-clarify", "--out", "new.md"],
    "fix": ["review", CODE, "--fix", "--test-cmd", "git --version"],
}
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def rules(way):
    new_files = [edit("", f"N = {n}\n", op="create", path=f"extra/file{n}.py") for n in range(8)]
    edits = [edit("LOAN_DAYS = 21", "LOAN_DAYS = 14", path=CODE), *new_files] if way == "fix" else [edit()]
    replies = [
        when("review", review(), lens="fresh"),
        *(when("review", review(), lens=lens, round=1) for lens in ("completeness", "conventions")),
        when("review", review(scripted.finding()), round=1),
        when("review", review(R1="resolved")),
        when("revise", revision(*edits)),
        when("challenge", {"verdicts": [{"id": "R1", "stands": True}]}),
        when("verify", {"claims": []}),
        *(when(role, {"markdown": scripted.PLAN}) for role in ("draft", "judge")),
    ]
    return [{**rule, "sleep": 0.03} for rule in replies]


class Trial:
    def __init__(self, way, agent):
        self.folder = Path(tempfile.mkdtemp(prefix="faults-"))
        self.way, self.library = way, library_in(self.folder)
        self.project, self.agent = self.library.project, self.library.agent.play(*rules(way))
        self.args = [*WAYS[way], "--agent", agent or self.agent.spec]
        self.args += ["--review-with", f"{self.agent.spec} other"] * (way == "cross")

    def start(self):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen([*PLANPROOF, *self.args], cwd=self.project.root, env=self.project.env, **quiet)

    def events(self):
        journal = next(self.project.root.glob(".planproof/runs/*/journal.jsonl"), None)
        return [json.loads(line) for line in journal.read_bytes().split(b"\n")[:-1]] if journal else []

    def files(self):
        """The user's files. The team's report shows times, and a killed write may leave its hidden scratch file."""
        paths = (path.relative_to(self.project.root) for path in self.project.root.rglob("*") if path.is_file())
        shown = [path for path in paths if not any(part.startswith(".") for part in path.parts)]
        return {str(path): (self.project.root / path).read_bytes() for path in shown if path.suffix != ".html"}

    def ending(self, result):
        return result["outcome"], result["rounds"], scripted.statuses(result), self.files()

    def survivors(self):
        listing = subprocess.run(["ps", "-eww", "-o", "stat=,args="], capture_output=True, text=True).stdout
        return [line for line in listing.splitlines() if str(self.agent.folder) in line and not line.startswith("Z")]


def undisturbed(way, agent):
    trial = Trial(way, agent)
    old, started = trial.files(), time.time()
    result = trial.project.json(*trial.args)[1]
    seconds, events = time.time() - started, trial.events()
    ending = trial.ending(result)
    shutil.rmtree(trial.folder)
    assert ending[-1] != old, f"{way} changed nothing: {result['message']}"
    return {
        "old": old,
        "ending": ending,
        "calls": result["usage"]["calls"],
        "start": events[0]["at"] - started,
        "seconds": seconds,
    }


def disturbed(seed, way, agent, whole):
    """What was seen in one killed run; the names of violations begin with `!`."""
    dice, trial = random.Random(seed), Trial(way, agent)
    number, process = dice.choice(SIGNALS), trial.start()
    aim = dice.random()
    if aim < 0.1:  # while Python starts
        time.sleep(dice.uniform(0, whole["start"]))
    else:  # a quarter aim at the write, which is too short to hit by chance
        wanted = ("revised" if way == "fix" else "writing") if aim > 0.75 else "started"
        while process.poll() is None and not any(event["type"] == wanted for event in trial.events()):
            time.sleep(0.001)
        time.sleep(dice.uniform(0, 0.01 if aim > 0.75 else 0.8 * (whole["seconds"] - whole["start"])))
    seen = ["runs", number.name if process.poll() is None else "ended first"]
    process.send_signal(number)
    process.wait()
    if number == signal.SIGKILL:
        time.sleep(0.3)
    seen += [f"!agent outlived {number.name}"] * bool(trial.survivors())

    old, new, now, events = whole["old"], whole["ending"][-1], trial.files(), trial.events()
    seen += ["!torn file"] * any(now.get(name) not in (old.get(name), new.get(name)) for name in now | old)
    seen += ["killed in mid-batch"] * (now not in (old, new))
    if way == "fix" and now != old and dice.random() < 0.5:
        trial.project.run("undo")
        seen += ["undone" if trial.files() == old else "!undo failed"]
    else:
        asked = len(trial.agent.requests())
        result = trial.project.json(*(["resume"] if events else trial.args))[1]
        left = whole["calls"] - sum(event["type"] == "replied" for event in events)
        seen += ["resumed" if trial.ending(result) == whole["ending"] else "!other result"]
        seen += ["!call repeated"] * (len(trial.agent.requests()) - asked > left)
    if any(name.startswith("!") for name in seen):
        print(f"seed {seed}, {way}: {seen}; kept in {trial.folder}", flush=True)
    else:
        shutil.rmtree(trial.folder)
    return seen


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--agent")
    args = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in a shell's background job, children would ignore it
    wholes = {way: undisturbed(way, args.agent) for way in WAYS}
    ways = [list(WAYS)[seed % len(WAYS)] for seed in range(args.runs)]
    with ThreadPoolExecutor(args.jobs) as pool:
        trials = pool.map(lambda seed: disturbed(seed, ways[seed], args.agent, wholes[ways[seed]]), range(args.runs))
        seen = Counter(name for trial in trials for name in trial)
    print(json.dumps(seen, indent=1, sort_keys=True))
    raise SystemExit(any(name.startswith("!") for name in seen))


if __name__ == "__main__":
    main()
