import subprocess
import sys

from support.scripted import PLAN

FALSE = PLAN.replace("library/loans.py", "library/loans.py:400")


def test_pre_commit_installs_it_and_stops_a_false_plan(library, published, pip_env):
    project = library.project
    for name in ("docs/plans/false.md", "specs/renew/plan.md", "docs/notes.md", "docs/plans/false-review.html"):
        project.write(name, FALSE)
    project.git("add", "-A")
    argv = [sys.executable, "-m", "pre_commit", "try-repo", published, "planproof"]
    done = subprocess.run(argv, cwd=project.root, env=pip_env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "library/loans.py has 9 lines" in done.stdout
    assert "docs/plans/false.md" in done.stdout
    assert "specs/renew/plan.md" in done.stdout
    assert "notes.md" not in done.stdout
    assert "review.html" not in done.stdout
