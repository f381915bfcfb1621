"""The real programs in .tools/, each with a scratch home, a dummy key and an environment built from nothing.

with ModelServer() as model, Programs(model, "claude") as programs:
    project.run("review", "plan.md", "--agent", "claude", env=programs.env)
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from support.model_server import Call
from support.project import need

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
KEY = "dummy-key-for-a-scripted-model"
HELPERS = ("git", "sh", "bash", "env", "cat", "ls", "touch", "sleep", "uname", "rg")
SYSTEM_PATH = os.environ.get("PATH")


def tool(name):
    """The full path of a program that .ci/install-programs installed. Never one from PATH."""
    places = (TOOLS / "node_modules" / ".bin" / name, TOOLS / "bin" / name)
    return need(next((path for path in places if path.exists()), None), name)


def axe_script():
    path = TOOLS / "node_modules" / "axe-core" / "axe.min.js"
    return need(path if path.exists() else None, "axe-core")


def shell(name, command):
    """The step that makes this program's model run a command."""
    return {
        "claude": Call("Bash", {"command": command}),
        "codex": Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))"),
        "gemini": Call("run_shell_command", {"command": command}),
        "opencode": Call("bash", {"command": command, "description": "Run it"}),
    }[name]


def read(name, path):
    """The step that makes it read a file."""
    return {
        "claude": Call("Read", {"file_path": str(path)}),
        "codex": shell("codex", f"cat {path}"),
        "gemini": Call("read_file", {"file_path": str(path)}),
        "opencode": Call("read", {"filePath": str(path)}),
    }[name]


class Programs:
    """Coding agents that are logged in to `model`. `env` has them on its PATH (the folder `bin`), and no others."""

    def __init__(self, model, *names):
        found = {name: tool(name) for name in (*names, "node")} | {
            name: shutil.which(name, path=SYSTEM_PATH) for name in HELPERS
        }
        (TOOLS / "homes").mkdir(exist_ok=True)
        self.home = Path(tempfile.mkdtemp(dir=TOOLS / "homes"))  # Codex distrusts a home under the temporary folder
        self.bin = self.home / "bin"
        self.bin.mkdir()
        for name, path in found.items():
            if path:
                (self.bin / name).symlink_to(path)
        self.url = model.url
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        # Whatever a program would send elsewhere, such as telemetry, ends at the scripted model.
        self.env |= {"HTTP_PROXY": model.url, "HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1,localhost"}
        for name in names:
            getattr(self, f"set_up_{name}")()

    def write(self, name, content):
        """Write a file in the home; anything but text as JSON."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def set_up_claude(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "SHELL": str(self.bin / "bash"),
        }

    def set_up_codex(self, settings="", tables=""):
        """`settings` and `tables` are more of the user's config.toml."""
        self.env["CODEX_API_KEY"] = KEY
        provider = f'name = "Scripted"\nbase_url = "{self.url}/v1"\nenv_key = "CODEX_API_KEY"\n'
        retries = "request_max_retries = 0\nstream_max_retries = 0\n"
        self.write(
            ".codex/config.toml",
            f'model_provider = "scripted"\n{settings}\n[analytics]\nenabled = false\n'
            f"[model_providers.scripted]\n{provider}{retries}{tables}",
        )

    def set_up_gemini(self, **settings):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": KEY}
        quiet = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdateNotification": False}}
        login = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-3.8-flash"}}
        self.write(".gemini/settings.json", quiet | login | settings)

    def set_up_opencode(self, **settings):
        self.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.url}/v1", "apiKey": KEY},
            "models": {"small": {}},
        }
        config = {"model": "scripted/small", "provider": {"scripted": provider}}
        self.write(".config/opencode/opencode.json", config | settings)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.home, ignore_errors=True)
