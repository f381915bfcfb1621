"""One call of an API model through pydantic-ai: it uses the reading tools until it replies."""

import json
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from pydantic_ai import Tool
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import (
    AgentRunError,
    ModelAPIError,
    ModelConnectionError,
    ModelQuotaExceededError,
    ModelRequestRejectedError,
    UserError,
)
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from planproof.agents.api_tools import Tools
from planproof.agents.base import redact, unfence, with_schema
from planproof.agents.failures import diagnose, session_lost, timed_out
from planproof.agents.protocol import AgentFailed, Answer, Request, Usage
from planproof.files import write_atomic

if TYPE_CHECKING:
    from planproof.agents.api import Api

REPLY = "reply"
HOW_TO_REPLY = f"\n\nRead the repository with the tools, then give your answer by calling `{REPLY}`."
MOST_TURNS = 60
RETRY_DELAYS = (1.0, 3.0, 9.0)
LONGEST_WAIT = 60.0
"""A server that asks for more is at a usage limit: the run stops and can be resumed."""


class Conversation:
    def __init__(self, agent: "Api", request: Request) -> None:
        self.agent, self.request = agent, request
        self.messages = self._load(request.session) if request.session else []
        self.responses: list[ModelResponse] = []
        self.tools = Tools(request.cwd, request.readable)
        reading = [Tool(function, takes_ctx=False, strict=False).tool_def for function in self.tools.by_name.values()]
        reply = ToolDefinition(
            name=REPLY, description="Give the answer.", parameters_json_schema=request.schema, strict=False
        )
        self.parameters = ModelRequestParameters(function_tools=[*reading, reply])
        self.settings = ModelSettings(timeout=request.timeout + 1, cache=True)
        if request.effort:
            self.settings["thinking"] = request.effort

    async def answer(self) -> Answer:
        try:
            async with _connect(self.agent) as model:
                with anyio.move_on_after(self.request.timeout):
                    text = await self._converse(model)
                    return Answer(text, self._usage(), self.responses[-1].model_name, self._save())
        except (AgentRunError, UserError, ValueError) as error:
            raise self._failure(error) from None  # the cause may hold the request, and so the key
        failure = timed_out(self.agent.spec, self.request.timeout)
        failure.usage = self._usage()
        raise failure

    async def _converse(self, model: Model) -> str:
        self.messages.append(ModelRequest([UserPromptPart(self.request.prompt + HOW_TO_REPLY)]))
        for turns_left in reversed(range(MOST_TURNS)):
            response = await self._respond(model, self.parameters)
            if not response.tool_calls:
                text = unfence(response.text or "")
                return (
                    text if self.agent.provider.needs_key or text.startswith("{") else await self._insist(model, text)
                )
            results = ModelRequest([await self._use(call) for call in response.tool_calls])
            self.messages.append(results)
            if reply := next((call for call in response.tool_calls if call.tool_name == REPLY), None):
                return reply.args if isinstance(reply.args, str) else json.dumps(reply.args, ensure_ascii=False)
            if turns_left == 2:
                results.parts = [*results.parts, UserPromptPart(f"Stop reading now, and call `{REPLY}`.")]
        message = f"{self.agent.spec} used its tools {MOST_TURNS} times and never replied. Try a stronger model."
        raise AgentFailed("crashed", message, usage=self._usage())

    async def _insist(self, model: Model, prose: str) -> str:
        """Small models answer in prose, but the servers that run them can hold a model to a schema."""
        self.messages.append(ModelRequest([UserPromptPart(with_schema(replace(self.request, prompt="Answer now.")))]))
        shape = OutputObjectDefinition(self.request.schema, name=REPLY, strict=False)
        try:
            response = await self._respond(model, ModelRequestParameters(output_mode="native", output_object=shape))
        except (ModelRequestRejectedError, UserError):  # this server cannot
            self.messages.pop()
            return prose
        return unfence(response.text or "")

    async def _respond(self, model: Model, parameters: ModelRequestParameters) -> ModelResponse:
        delays = iter(RETRY_DELAYS)
        while True:
            try:
                response = await model_request(
                    model, self.messages, model_settings=self.settings, model_request_parameters=parameters
                )
            except ModelAPIError as error:
                delay = next(delays, None)
                if delay is None or not _passes(error):
                    raise
                wait = delay if error.retry_after is None else error.retry_after
                if wait > min(LONGEST_WAIT, anyio.current_effective_deadline() - anyio.current_time()):
                    raise
                await anyio.sleep(wait)
            else:
                self.messages.append(response)
                self.responses.append(response)
                return response

    async def _use(self, call: ToolCallPart) -> ToolReturnPart:
        if call.tool_name == REPLY:
            result = "Received."
        else:
            result = await anyio.to_thread.run_sync(
                self.tools.call, call.tool_name, call.args_as_dict(), abandon_on_cancel=True
            )
        return ToolReturnPart(call.tool_name, redact(result), tool_call_id=call.tool_call_id)

    def _usage(self) -> Usage:
        if not self.responses:
            return Usage()
        used, cost = [response.usage for response in self.responses], None
        if self.agent.provider.needs_key:  # elsewhere, a model's name says nothing of its price
            with suppress(LookupError, ValueError):
                cost = float(sum(response.cost().total_price for response in self.responses))
        return Usage(
            sum(usage.input_tokens for usage in used),
            sum(usage.cache_read_tokens for usage in used),
            sum(usage.output_tokens for usage in used),
            cost,
        )

    def _failure(self, error: Exception) -> AgentFailed:
        body = getattr(error, "body", None)
        detail = body.get("error", body) if isinstance(body, dict) else None
        words = detail.get("message") if isinstance(detail, dict) else None
        wait = getattr(error, "retry_after", None)
        return diagnose(
            self.agent.spec,
            str(words or error),
            how_to_log_in=self.agent.how_to_log_in,
            status=getattr(error, "status_code", None),
            reset_at=time.time() + wait if wait else None,
            usage=self._usage(),
        )

    def _save(self) -> str | None:
        """The API keeps no conversation, so it is kept with the run, and the session is that file's path."""
        if not (self.request.keep_session or self.request.session):
            return None
        file = self.request.folder.absolute() / "conversation.json"
        write_atomic(file, ModelMessagesTypeAdapter.dump_json(self.messages), durable=False)
        return f"{self.agent.spec} {file}"

    def _load(self, session: str) -> list[ModelMessage]:
        spec, _, file = session.partition(" ")
        with suppress(OSError, ValueError):
            if spec == self.agent.spec:
                return ModelMessagesTypeAdapter.validate_json(Path(file).read_bytes())
        raise session_lost(self.agent.spec)


def _passes(error: ModelAPIError) -> bool:
    """Whether the same request may work in a moment."""
    status = getattr(error, "status_code", 0)
    if isinstance(error, ModelQuotaExceededError):
        return False
    return isinstance(error, ModelConnectionError) or status in (408, 409, 429) or status >= 500


def _connect(agent: "Api") -> Model:
    """Each library takes a second to import, so only the one in use is. Its own retries are switched off."""
    key = os.environ[agent.key_variable] if agent.key_variable else "none"
    if agent.name == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AnthropicProvider(api_key=key, base_url=agent.url or None)
        anthropic.client.max_retries = 0
        return AnthropicModel(agent.model, provider=anthropic)
    if agent.name == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(agent.model, provider=GoogleProvider(api_key=key, base_url=agent.url or None))

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    provider: OllamaProvider | OpenAIProvider
    if agent.name == "ollama":
        provider = OllamaProvider(base_url=agent.url or "http://localhost:11434/v1", api_key=key)
    else:
        provider = OpenAIProvider(base_url=agent.url or None, api_key=key)
    provider.client.max_retries = 0
    wire = OpenAIResponsesModel if agent.name == "openai" else OpenAIChatModel
    return wire(agent.model, provider=provider)
