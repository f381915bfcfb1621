"""The process runner, with real processes that misbehave."""

import os
import signal
import subprocess
import sys
import time

import anyio
import pytest

from planproof.agents import process
from planproof.agents.process import run_process

# The child holds the pipe `alive` open for as long as it lives.
WITH_CHILD = """
import os, subprocess, sys, time
alive = os.open("alive", os.O_WRONLY)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"], pass_fds=[alive])
os.write(alive, b"up")
"""


def python(source):
    return [sys.executable, "-c", source]


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.3)


@pytest.fixture
def run(tmp_path):
    def run(argv, timeout=60, **options):
        return anyio.run(lambda: run_process(argv, cwd=tmp_path, timeout=timeout, **options))

    return run


class Family:
    """The processes that hold the pipe `alive`."""

    def __init__(self, folder):
        os.mkfifo(folder / "alive")
        self.pipe = os.open(folder / "alive", os.O_RDONLY | os.O_NONBLOCK)

    def _comes(self, expected):
        for _ in range(1500):
            try:
                if os.read(self.pipe, 2) == expected:
                    return True
            except BlockingIOError:
                pass
            time.sleep(0.02)
        return False

    def started(self):
        return self._comes(b"up")

    def ended(self):
        return self._comes(b"")


@pytest.fixture
def family(tmp_path):
    family = Family(tmp_path)
    yield family
    os.close(family.pipe)


def test_large_input_and_both_outputs_flow_at_once(run):
    source = "import sys\nfor line in sys.stdin: print(line, end=''); print(line, end='', file=sys.stderr)\nsys.exit(3)"
    data = b"a line of the prompt\n" * 20_000
    done = run(python(source), stdin=data)
    assert (done.code, done.stdout, done.stderr, done.timed_out, done.truncated) == (3, data, data, False, False)


def test_a_program_need_not_read_its_input(run):
    assert run(python("print('done')"), stdin=b"x" * 5_000_000).stdout == b"done\n"


def test_the_environment_is_marked(run):
    done = run(python("import os; print(os.environ['PLANPROOF_ACTIVE'], os.environ['GIVEN'])"), env={"GIVEN": "yes"})
    assert done.stdout == b"1 yes\n"


def test_a_missing_program_is_a_result(run):
    done = run(["no-such-program"])
    assert (done.code, done.stderr) == (127, b"cannot run no-such-program: No such file or directory")


def test_long_output_keeps_its_start_and_its_end(run):
    done = run(python("print('first'); print('x' * 20_000_000); print('last')"))
    assert (done.code, done.truncated, done.stdout[:6], done.stdout[-5:]) == (0, True, b"first\n", b"last\n")
    assert len(done.stdout) <= process.HEAD_BYTES + process.TAIL_BYTES


def test_an_endless_flood_is_ended(run, monkeypatch):
    monkeypatch.setattr(process, "FLOOD_BYTES", 10 << 20)
    done = run(python("while True: print('x' * 100_000)"))
    assert (done.code, done.truncated, done.timed_out) == (-signal.SIGTERM, True, False)


def test_children_end_with_a_program_that_exits(run, family):
    done = run(python(WITH_CHILD + "print('reply')"))
    assert (done.code, done.stdout, done.timed_out) == (0, b"reply\n", False)
    assert family.started()
    assert family.ended()


def test_a_child_that_left_the_group_does_not_hold_up_the_reply(run):
    source = "import subprocess; print(subprocess.Popen(['/bin/sleep', '100'], start_new_session=True).pid)"
    done = run(python(source))
    os.kill(int(done.stdout), signal.SIGKILL)
    assert (done.code, done.timed_out) == (0, False)


def test_the_deadline_ends_a_program_that_ignores_the_polite_signal(run):
    done = run(["/bin/sh", "-c", "trap '' TERM; echo partial; /bin/sleep 100"], timeout=1)
    assert (done.code, done.stdout, done.timed_out) == (-signal.SIGKILL, b"partial\n", True)


def test_cancelling_ends_the_whole_group(tmp_path, family):
    async def cancel_once_started():
        async with anyio.create_task_group() as group:
            group.start_soon(lambda: run_process(python(WITH_CHILD + "time.sleep(100)"), cwd=tmp_path, timeout=100))
            assert await anyio.to_thread.run_sync(family.started)
            group.cancel_scope.cancel()

    anyio.run(cancel_once_started)
    assert family.ended()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_agent_outlives_planproof(number, tmp_path, family):
    caller = (
        "import anyio, sys; from planproof.agents.process import run_process\n"
        "anyio.run(lambda: run_process(sys.argv[1:], cwd='.', timeout=100))"
    )
    argv = [*python(caller), *python(WITH_CHILD + "time.sleep(100)")]
    with subprocess.Popen(argv, cwd=tmp_path, stderr=subprocess.DEVNULL) as planproof:
        assert family.started()
        planproof.send_signal(number)
    assert family.ended()
