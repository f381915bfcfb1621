import json
import os
import re
import subprocess
import sys

import pytest

from planproof import precompiled

PLAN = "# Plan\n\n- Modify: `src/gone.py`\n- 新建 `src/app.py`\n\nReuse the existing `secret_name()` in `src/app.py`.\n"


@pytest.fixture
def cache(project, scratch_home):
    project.write("src/app.py", "x = 1\n")
    project.write("plan.md", PLAN)
    return scratch_home / ".cache" / "planproof"


def claims(project):
    ran = project.run("check", "plan.md", "--format", "json")
    assert (ran.returncode, ran.stderr) == (1, "")
    return json.loads(ran.stdout)["plans"][0]["claims"]


def test_a_second_check_compiles_nothing_new_and_says_the_same(project, cache):
    first = claims(project)
    (file,) = cache.iterdir()
    written = file.stat()
    assert claims(project) == first
    assert file.stat().st_ino == written.st_ino
    assert b"secret_name" not in file.read_bytes()


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"c\0", b"k\0")]
)
def test_a_damaged_cache_is_made_anew(project, cache, damage):
    first = claims(project)
    (file,) = cache.iterdir()
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert claims(project) == first
    assert file.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_goes_unnoticed(project, cache):
    cache.parent.write_text("a file in the way")
    assert [claim["verdict"] for claim in claims(project)].count("refuted") >= 2


def test_the_library_writes_no_cache(project, cache):
    code = "import planproof; print(planproof.check('plan.md').exit_code)"
    ran = subprocess.run([sys.executable, "-c", code], cwd=project.root, env=os.environ, capture_output=True)
    assert ran.stdout == b"1\n"
    assert not cache.exists()


@pytest.mark.parametrize(("source", "flags"), [(r"(?P<a>x+)(y)?(?P<b>[新建])", re.I), (r"(?a:\w)+$", re.M), ("", 0)])
def test_a_kept_pattern_is_the_one_that_re_compiles(source, flags):
    compiled = re.compile(source, flags)
    again = precompiled._assemble(source, *precompiled._take_apart(compiled, flags))
    assert again == compiled
    assert [(it.groupdict(), it.lastgroup) for it in again.finditer("Xx新 ab")] == [
        (it.groupdict(), it.lastgroup) for it in compiled.finditer("Xx新 ab")
    ]


def test_a_python_whose_re_is_built_otherwise_keeps_no_pattern(monkeypatch):
    compiled = re.compile("a+")
    monkeypatch.delattr(re._compiler, "_code")
    assert precompiled._take_apart(compiled, 0) is None
