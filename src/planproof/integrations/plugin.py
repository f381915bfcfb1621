"""The Claude Code plugin and its marketplace. `python -m planproof.integrations.plugin .` renews a checkout's copy."""

import json
import sys
from pathlib import Path

from planproof import __version__
from planproof.files import write_atomic
from planproof.integrations.skills import hook_entry, skill_files

FOLDER = "plugins/planproof"
DESCRIPTION = "Test an implementation plan against its repository, then the code against the plan."


def plugin_files() -> dict[str, str]:
    """Texts by their path in the checkout."""
    about = {"name": "planproof", "description": DESCRIPTION}
    owner = {"name": "planproof"}
    manifests = {
        ".claude-plugin/marketplace.json": {**about, "owner": owner, "plugins": [{**about, "source": f"./{FOLDER}"}]},
        f"{FOLDER}/.claude-plugin/plugin.json": {**about, "version": __version__, "author": owner, "license": "MIT"},
        f"{FOLDER}/hooks/hooks.json": {"hooks": {"PreToolUse": [hook_entry()]}},
    }
    return {
        **{path: json.dumps(value, indent=2) + "\n" for path, value in manifests.items()},
        **{f"{FOLDER}/{path}": text for path, text in skill_files("plugin").items()},
    }


if __name__ == "__main__":
    for name, content in plugin_files().items():
        write_atomic(Path(sys.argv[1], name), content.encode(), durable=False)
