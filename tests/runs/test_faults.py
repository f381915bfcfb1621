"""What goes wrong around a run: signals, other processes, the disk, and the journal."""

import json
import os
import resource
import signal
import subprocess
import time

import pytest
from support.project import PLANPROOF
from support.scripted import MENDED_PLAN, PLAN, Library, edit, fixed_once, revision, when

FOUND, MENDS, CONFIRMED = fixed_once()


@pytest.fixture
def library(project):
    library = Library(project)
    library.agent.play(*fixed_once())
    return library


def start(library, *args, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [*PLANPROOF, *args, "--format", "json"], cwd=library.root, env=library.project.env, **pipes, **options
    )


def is_gone(pid):
    for _ in range(300):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
        if not state or state.startswith("Z"):
            return True
        time.sleep(0.05)
    return False


def journal_of(library):
    return next(library.root.glob(".planproof/runs/*/journal.jsonl"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_ends_the_agent_and_resume_repeats_no_finished_call(library, number):
    library.agent.play(FOUND, when("revise", revision(edit()), sleep=120))
    with start(library, *library.review_args("--write")) as process:
        agent = library.agent.wait_for("revise")["pid"]
        assert library.project.json("status")[1]["outcome"] == "running"
        second = library.project.run("resume")
        assert (second.returncode, "another process holds" in second.stderr) == (2, True)
        process.send_signal(number)
        process.communicate()
    assert process.returncode == (-number if number == signal.SIGKILL else 130)
    assert (is_gone(agent), library.plan.read_text()) == (True, PLAN)
    library.agent.play(*fixed_once())
    assert (library.project.json("resume")[0], library.plan.read_text()) == (0, MENDED_PLAN)
    assert [request["round"] for request in library.agent.requests("review")] == [1, 2]


def test_of_two_runs_on_one_plan_the_later_write_is_refused(library):
    library.agent.play(
        FOUND, when("revise", revision(edit(text="Something else.")), nth=1, sleep=120), MENDS, CONFIRMED
    )
    with start(library, *library.review_args("--write")) as slow:
        library.agent.wait_for("revise")
        assert library.review("--write")[0] == 0
        slow.terminate()
        name = json.loads(slow.communicate()[0])["run"]
    library.agent.play(when("revise", revision(edit(text="Something else."))), CONFIRMED)
    code, result = library.project.json("resume", name)
    assert (code, result["outcome"], result["written"], library.plan.read_text()) == (1, "approved", False, MENDED_PLAN)


@pytest.mark.parametrize("room", [500, 3500, 6500])
def test_a_disk_that_fills_up_gives_one_line_and_loses_nothing(library, room):
    def fill_up():  # no file can grow past the limit, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    args = library.review_args("--agent", "host", "--write")
    with start(library, *args, preexec_fn=fill_up) as process:
        errors = process.communicate()[1]
    assert (process.returncode, "cannot write" in errors, "Traceback" in errors) == (2, True, False)
    assert library.plan.read_text() == PLAN
    assert not list(library.root.rglob("*.planproof-*"))
    again = ("resume", "--agent", library.agent.spec) if room > 500 else library.review_args("--write")
    assert (library.project.json(*again)[0], library.plan.read_text()) == (0, MENDED_PLAN)


def without_roots_rights():
    """Root writes to a read-only folder unless it gives up CAP_DAC_OVERRIDE."""
    if os.geteuid() == 0:
        import ctypes

        assert ctypes.CDLL(None).prctl(24, 1) == 0  # PR_CAPBSET_DROP


@pytest.mark.parametrize(("folder", "remedy"), [(".", "--state-dir"), ("docs/plans", "planproof apply")])
def test_a_read_only_folder_is_named_with_the_way_out(library, folder, remedy):
    (library.root / folder).chmod(0o555)
    with start(library, *library.review_args("--write"), preexec_fn=without_roots_rights) as process:
        errors = process.communicate()[1]
    (library.root / folder).chmod(0o755)
    assert (process.returncode, remedy in errors, library.plan.read_text()) == (2, True, PLAN)
    if folder != ".":
        assert (library.project.run("apply").returncode, library.plan.read_text()) == (0, MENDED_PLAN)


DAMAGE = {
    "newer format": (lambda lines: [lines[0].replace(b'"format": 1', b'"format": 2'), *lines[1:]], "Upgrade planproof"),
    "a garbled line": (lambda lines: [lines[0], b"\0\0\0\n", *lines[2:]], "damaged at line 2"),
    "a missing line": (lambda lines: [lines[0], *lines[2:]], "damaged at line 2"),
    "an unknown event": (lambda lines: [lines[0], b'{"n": 2, "type": "x"}\n', *lines[2:]], "damaged at line 2"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_journal_that_cannot_be_read_is_refused_and_left_untouched(library, kind):
    damage, cause = DAMAGE[kind]
    name = library.review()[1]["run"]
    journal = journal_of(library)
    journal.write_bytes(damaged := b"".join(damage(journal.read_bytes().splitlines(keepends=True))))
    done = library.project.run("resume", name)
    assert (done.returncode, cause in done.stderr, journal.read_bytes()) == (2, True, damaged)
    assert library.review("--write")[0] == 0
    assert (library.project.run("delete", name, "--yes").returncode, journal.exists()) == (0, False)


def test_a_linked_state_folder_is_not_followed(library, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (library.root / ".planproof").symlink_to(tmp_path / "elsewhere")
    assert (library.project.run(*library.review_args()).returncode, list((tmp_path / "elsewhere").iterdir())) == (2, [])
