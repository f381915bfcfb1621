"""A real git repository, and planproof run in it as a user would."""

import json
import os
import shutil
import subprocess
import sys

import pytest

PLANPROOF = [sys.executable, "-m", "planproof"]


def need(program, name):
    """Pass on a program that was found. A missing one skips the test locally and fails it in CI."""
    if program:
        return program
    message = f"{name} is not installed; .ci/install-programs installs it"
    return pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)


class Project:
    def __init__(self, root, home):
        self.root, self.home = root, home
        root.mkdir(parents=True)
        self.bin = root.with_name(f"{root.name}-bin")  # holds git alone, so that no real agent can be found
        self.bin.mkdir()
        (self.bin / "git").symlink_to(shutil.which("git"))
        self.env = {"PATH": str(self.bin), "HOME": str(home), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        self.git("init", "-q", "-b", "main")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_all(self, files):
        for name, content in files.items():
            self.write(name, content)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def git(self, *args):
        argv = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *map(str, args)]
        env = {**self.env, "PATH": os.defpath}
        argv[0] = str(self.bin / "git")
        return subprocess.run(argv, cwd=self.root, env=env, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, files=None, message="work"):
        """Write the files, commit everything and return the commit."""
        self.write_all(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *args, stdin="", cwd=None, env=None, timeout=120):
        done = subprocess.run(
            [*PLANPROOF, *map(str, args)],
            input=stdin,
            cwd=cwd or self.root,
            env={**self.env, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        """The exit code and the JSON result."""
        done = self.run(*args, "--format", "json", **options)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)
