"""How fast `planproof check` is, as ratios to other work timed in the same run.

    python benchmarks/check_speed.py [--files 60000] [--repeats 5]

It builds a work tree and a plan that makes every kind of claim, then times whole processes. It exits 1 if a
25 KB plan takes over twice as long as `git status` plus one `git grep`, or over 300 MB, or if a plan ten times
as long takes over ten times as long.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

USUAL_PLAN = 25_000
FILES_PER_FOLDER = 50
FUNCTIONS_PER_FILE = 30

FUNCTION = '''
def handle_{n}_{i}(request, retries=3):
    """Pass the request on, and count it."""
    response = request.send(timeout=TIMEOUT_{n}, retries=retries)
    return response.json()
'''

OPENING = """# Throttle the services

Today the existing `drain_backlog()` function empties the queue.

- Modify: `src/service_7.py`
"""

STEP = """
## Task {step}: Throttle service {n}

**Files:**
- Create: `{folder}/throttle_{n}.py`
- Modify: `{path}:4-7`
- Test: `tests/test_throttle_{n}.py`

`handle_{n}_0()` in `{path}` sends every request at once, and `TIMEOUT_{n}` is 30.
There is no `Throttle{n}` yet. Follow the existing `handle_{n}_1` in `service_{n}.py`, and keep its retries.

- [ ] Write the failing test
- [ ] Add `Throttle{n}` and call it from `handle_{n}_0`

```python
class Throttle{n}:
    def __init__(self, limit):
        self.limit = limit
        self.seen = 0

    def admit(self):
        self.seen += 1
        return self.seen <= self.limit
```

Run: `make test`
"""


def path_of(n):
    folder = n // FILES_PER_FOLDER
    return f"src/area_{folder // 40}/package_{folder}/service_{n}.py"


def build_tree(root, files):
    for n in range(files):
        path = root / path_of(n)
        path.parent.mkdir(parents=True, exist_ok=True)
        functions = "".join(FUNCTION.format(n=n, i=i) for i in range(FUNCTIONS_PER_FILE))
        path.write_text(f"TIMEOUT_{n} = 30\n\n{functions}")
    (root / "Makefile").write_text("test:\n\tpytest\n")
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Add the services"], ["status", "-s"]):
        subprocess.run([*git, *command], cwd=root, check=True, stdout=subprocess.DEVNULL)


def write_plan(path, size, files):
    """A plan of about `size` bytes. Its opening needs a correction, and a search of every file."""
    text, step = OPENING, 0
    while len(text) < size:
        step += 1
        n = step * 7919 % files
        text += STEP.format(step=step, n=n, path=path_of(n), folder=path_of(n).rpartition("/")[0])
    path.write_text(text)
    return path


def run(command, root):
    """Seconds, peak megabytes and output of one process."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 1:
        sys.exit(f"{command} ended with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10), output


def measure(root, plans, repeats):
    check = [sys.executable, "-m", "planproof", "check", "--format", "json"]
    commands = {
        "status": ["git", "status", "--porcelain"],
        "grep": ["git", "grep", "-n", "-w", "-F", "handle_7_0"],
        "usual": [*check, str(plans[0])],
        "tenfold": [*check, str(plans[1])],
    }
    # The commands take turns, so that other load on the machine falls on all alike. The first round warms the caches.
    rounds = [{name: run(command, root) for name, command in commands.items()} for _ in range(repeats + 1)][1:]
    seconds = {name: statistics.median(it[name][0] for it in rounds) for name in commands}
    claims = json.loads(rounds[0]["usual"][2])["plans"][0]["claims"]
    refuted = [claim["text"] for claim in claims if claim["verdict"] == "refuted"]
    if refuted != ["drain_backlog()", "src/service_7.py"]:
        sys.exit(f"the check should refute the opening's two false claims, not {refuted}")
    return {
        "claims": len(claims),
        "seconds": {name: round(value, 3) for name, value in seconds.items()},
        "over_git_status_and_grep": round(seconds["usual"] / (seconds["status"] + seconds["grep"]), 2),
        "tenfold_plan_over_usual": round(seconds["tenfold"] / seconds["usual"], 2),
        "peak_mb": round(max(it["usual"][1] for it in rounds)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=60_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="build the work tree in this folder, and use it again next time")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = args.keep or Path(scratch, "repo")
        if not root.exists():
            build_tree(root, args.files)
        plans = [write_plan(Path(scratch, f"plan-{n}.md"), n * USUAL_PLAN, args.files) for n in (1, 10)]
        result = {"files": args.files, **measure(root, plans, args.repeats)}
    print(json.dumps(result))
    sys.exit(
        result["over_git_status_and_grep"] > 2 or result["peak_mb"] > 300 or result["tenfold_plan_over_usual"] > 10
    )


if __name__ == "__main__":
    main()
