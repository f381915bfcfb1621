"""What planproof adds to its agents' time, as ratios within one run of this script.

python benchmarks/overhead.py
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from stage import PLANPROOF, library_in, scripted

when, review = scripted.when, scripted.review
CALL_SECONDS = 5


def timed(project, *args, repeats):
    """The median seconds, and the peak memory in MB of the largest process."""
    seconds, peak = [], 0
    for _ in range(repeats):
        started = time.perf_counter()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen([*PLANPROOF, *args], cwd=project.root, env=project.env, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - started)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode in (0, 1), args
        peak = max(peak, usage.ru_maxrss / 1024)
    return statistics.median(seconds), peak


def seven_lenses(folder, agent, repeats, *, clean):
    library = library_in(folder)
    found = [] if clean else [when("review", review(scripted.finding()), lens="risk")]
    rest = [when("review", review()), when("challenge", {"verdicts": []}), scripted.fixed_once()[1]]
    library.agent.play(*found, *rest)
    answer = library.agent.spec.removeprefix("cmd:")
    script = f"{shutil.which('sleep')} {CALL_SECONDS} & {answer}; wait"  # the 5 s take in the agent's own start
    fixed = "cmd:" + shlex.join([shutil.which("sh"), "-c", script])
    args = ["review", scripted.PLAN_NAME, "--preset", "team", "--ui", "--no-write", "--agent", agent or fixed]
    ratios, peak = [], 0
    for _ in range(repeats):
        shutil.rmtree(library.root / ".planproof", ignore_errors=True)
        seconds, memory = timed(library.project, *args, repeats=1)
        calls = library.project.json("status")[1]["usage"]
        chain = calls["seconds"] if agent else CALL_SECONDS * (1 if clean else 3)
        assert agent or calls["calls"] == (7 if clean else 9)
        ratios.append(seconds / chain)
        peak = max(peak, memory)
    return {"over_longest_chain": round(statistics.median(ratios), 3), "peak_mb": round(peak)}


def many_runs(folder, repeats):
    library = library_in(folder)
    library.agent.play(*scripted.fixed_once())
    first = library.root / library.review()[1]["folder"]
    one = timed(library.project, "list", repeats=repeats)[0]
    for number in range(999):
        copy = shutil.copytree(first, first.with_name(f"{first.name}-{number}"))
        summary = json.loads((copy / "summary.json").read_text())
        (copy / "summary.json").write_text(json.dumps({**summary, "run": copy.name}))
    return round(timed(library.project, "list", repeats=repeats)[0] / one, 2)


def ten_times_the_plan(folder, agent, repeats):
    library = library_in(folder)
    library.agent.play(*scripted.fixed_once())
    library.project.commit({f"library/part{n}.py": f"def handle_{n}(loan):\n    return {n}\n" for n in range(1200)})
    step = (
        "\n## Step {n}\n\n- Modify: `library/part{n}.py:1`\n- Create: `library/new{n}.py`\n\n`handle_{n}` in "
        "`library/part{n}.py` returns a number today. Make it ask the new module, and keep its callers as they are.\n"
    )
    commands = {"check": [], "review": ["--agent", agent or library.agent.spec, "--reviewers", "1", "--again"]}
    seconds = {}
    for steps in (120, 1200):  # 25 KB, and ten times that
        library.plan.write_text(scripted.PLAN + "".join(step.format(n=n) for n in range(steps)))
        for name, flags in commands.items():
            seconds[name, steps] = timed(library.project, name, scripted.PLAN_NAME, *flags, repeats=repeats)[0]
    return {name: round(seconds[name, 1200] / seconds[name, 120], 2) for name in commands}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agent", help="in place of the scripted one")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        figures = {
            "seven lenses, challenge, revision": seven_lenses(folder / "a", args.agent, args.repeats, clean=False),
            "seven lenses, clean": seven_lenses(folder / "b", args.agent, args.repeats, clean=True),
            "list, 1000 runs over 1": many_runs(folder / "c", args.repeats),
            "ten times the plan": ten_times_the_plan(folder / "d", args.agent, args.repeats),
        }
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
