"""`api:PROVIDER:MODEL`: a model behind an HTTP API, with its key from the environment."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec

from planproof.agents.base import BaseAgent, Login
from planproof.agents.protocol import AgentFailed, Answer, Permissions, Request
from planproof.errors import PlanproofError

# No user name and no query: a spec is printed and stored, so it must not be able to hold a key.
URL_AND_MODEL = re.compile(
    r"(https?://(?:\[[\da-fA-F:]+\]|[\w.-]+)(?::\d{1,5})?(?:/[\w./~%-]*)?):(?!\d+(?:/|$))([^\s@?]+)"
)


@dataclass(frozen=True)
class Provider:
    library: str
    key_variables: tuple[str, ...]
    url_variable: str = ""
    needs_key: bool = True


PROVIDERS = {
    "anthropic": Provider("anthropic", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL"),
    "openai": Provider("openai", ("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "google": Provider("google.genai", ("GOOGLE_API_KEY", "GEMINI_API_KEY"), "GOOGLE_GEMINI_BASE_URL"),
    "ollama": Provider("openai", ("OLLAMA_API_KEY",), "OLLAMA_BASE_URL", needs_key=False),
}
COMPATIBLE = Provider("openai", ("OPENAI_COMPATIBLE_API_KEY",), needs_key=False)
"""Any other server. It has a variable of its own, so that the key for OpenAI goes to nobody else."""


class Api(BaseAgent):
    resumes = True

    def __init__(self, target: str) -> None:
        self.spec = f"api:{target}"
        self.name, _, self.model = target.partition(":")
        if found := URL_AND_MODEL.fullmatch(target):
            self.provider, self.url, self.model = COMPATIBLE, found[1], found[2]
        elif self.name in PROVIDERS and self.model:
            self.provider = PROVIDERS[self.name]
            self.url = os.environ.get(self.provider.url_variable, "")
        else:  # not repeated here, as it may hold a password
            raise PlanproofError(
                f"cannot read that api: agent. Write api:PROVIDER:MODEL, where PROVIDER is {', '.join(PROVIDERS)} "
                "or a plain OpenAI-compatible URL, as in api:http://localhost:8080/v1:qwen3."
            )
        self.vendor = self.name if self.provider.needs_key else self.spec
        self.key_variable = next(filter(os.environ.get, self.provider.key_variables), None)
        self.how_to_log_in = f"Set a valid {' or '.join(self.provider.key_variables)}."

    def login(self) -> Login:
        if self.key_variable:
            return Login(True, f"API key from {self.key_variable}")
        return Login(not self.provider.needs_key, "no API key")

    def require(self, permissions: Permissions) -> None:
        self.refuse(permissions)
        if not all(map(_installed, ("pydantic_ai", self.provider.library))):
            raise AgentFailed(
                "missing", f"{self.spec} needs planproof's api extra. In its checkout, run `pip install '.[api]'`."
            )
        if not self.login().ready:
            raise AgentFailed("login", f"{self.spec} has no key. {self.how_to_log_in}")

    async def ask(self, request: Request) -> Answer:
        self.require(request.permissions)
        from planproof.agents.api_conversation import Conversation

        return await Conversation(self, request).answer()


def _installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False
