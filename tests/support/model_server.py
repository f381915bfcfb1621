"""A scripted model on loopback, in the wire formats of Anthropic, OpenAI (two) and Google.

    with ModelServer() as model:
        model.play(Call("Read", {"file_path": "a.py"}), Reply({"summary": "Fine."}))

Each request takes the next step and the last one repeats. A step may be a function from the request to a step.
"""

import itertools
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 700, 30
"""What every answer says that it used."""

REPLY_TOOLS = ("StructuredOutput", "reply")


@dataclass
class Say:
    text: str


@dataclass
class Call:
    """Use a tool. Text as input makes it one of OpenAI's free-form tools."""

    tool: str
    input: dict | str


@dataclass
class Reply:
    """Give this JSON the way that the client asks for it: through its reply tool, else as text."""

    value: dict


@dataclass
class Refuse:
    status: int
    message: str = "refused by the script"
    headers: dict = field(default_factory=dict)
    details: dict = field(default_factory=dict)


class Silence:
    """Take the request and never answer."""


@dataclass
class Seen:
    """A request for the model."""

    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the request, whatever its format."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        declared = self.body.get("tools") or []
        flat = [inner for tool in declared for inner in tool.get("functionDeclarations", [tool.get("function", tool)])]
        return [tool.get("name") for tool in flat]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


# Each format gives the answer twice: as one body, and as the events of a stream.


def _anthropic(step, model, key):
    if isinstance(step, Say):
        block, empty = {"type": "text", "text": step.text}, {"text": ""}
        piece, stop = {"type": "text_delta", "text": step.text}, "end_turn"
    else:
        block, empty = {"type": "tool_use", "id": f"toolu_{key}", "name": step.tool, "input": step.input}, {"input": {}}
        piece, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}, "tool_use"
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    whole = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    return whole | {"content": [block], "stop_reason": stop}, [
        {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": piece},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai_responses(step, model, key):
    match step:
        case Say(text):
            content = [{"type": "output_text", "text": text, "annotations": []}]
            item = {
                "type": "message",
                "id": f"msg_{key}",
                "role": "assistant",
                "status": "completed",
                "content": content,
            }
        case Call(tool, str(source)):
            item = {"type": "custom_tool_call", "call_id": f"call_{key}", "name": tool, "input": source}
        case Call(tool, arguments):
            item = {"type": "function_call", "call_id": f"call_{key}", "name": tool, "arguments": json.dumps(arguments)}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    opened = {"id": f"resp_{key}", "object": "response", "created_at": 1, "model": model}
    whole = opened | {"status": "completed", "output": [item], "usage": usage}
    return whole, [
        {"type": "response.created", "response": opened},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": whole},
    ]


def _openai_chat(step, model, key):
    if isinstance(step, Say):
        message, stop = {"role": "assistant", "content": step.text}, "stop"
    else:
        function = {"name": step.tool, "arguments": json.dumps(step.input)}
        call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function}
        message, stop = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    shared, choice = (
        {"id": f"chat_{key}", "created": 1, "model": model, "usage": usage},
        {"index": 0, "finish_reason": stop},
    )
    return shared | {"object": "chat.completion", "choices": [choice | {"message": message}]}, [
        shared | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]},
        "[DONE]",
    ]


def _google(step, model, key):
    part = {"text": step.text} if isinstance(step, Say) else {"functionCall": {"name": step.tool, "args": step.input}}
    counts = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    whole = {
        "candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}],
        "usageMetadata": counts | {"totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS},
    }
    return whole, [whole]


FORMATS = {
    "/messages": _anthropic,
    "/responses": _openai_responses,
    "/chat/completions": _openai_chat,
    "generatecontent": _google,
}
ERROR_NAMES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


def _server_sent(event):
    if event == "[DONE]":
        return "data: [DONE]\n\n"
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"] or 0))
        route = self.path.partition("?")[0].lower()
        wire = next((wire for ending, wire in FORMATS.items() if route.endswith(ending)), None)
        if wire is None:
            return self.do_GET()
        seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(data))
        step, key = self.server.next_step(seen)
        if isinstance(step, Silence):
            return self.server.closing.wait()
        if isinstance(step, Refuse):
            error = {"type": ERROR_NAMES.get(step.status, "api_error"), "message": step.message, **step.details}
            return self.send(step.status, json.dumps({"type": "error", "error": error}), step.headers)
        whole, events = wire(step, seen.body.get("model"), key)
        if seen.body.get("stream") or "stream" in route:
            return self.send(200, "".join(map(_server_sent, events)), {"Content-Type": "text/event-stream"})
        return self.send(200, json.dumps(whole))

    def do_GET(self):
        """Nothing else is served. 426 makes Codex give up its WebSocket at once."""
        self.send(426 if "Upgrade" in self.headers else 404, "")

    do_HEAD = do_CONNECT = do_GET

    def send(self, status, text, headers=None):
        body = text.encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
                self.send_header(name, str(value))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        """Keep the test's output clean."""


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        self.keys, self.lock = itertools.count(1), threading.Lock()
        self.play(Refuse(400, "the test gave no script"))
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def play(self, *steps):
        """Start a new script, and forget the requests so far."""
        self.steps, self.requests = list(steps), []

    def next_step(self, seen):
        with self.lock:
            self.requests.append(seen)
            step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
            step = step(seen) if callable(step) else step
            if isinstance(step, Reply):
                tool = next((name for name in REPLY_TOOLS if name in seen.tools), None)
                step = Call(tool, step.value) if tool else Say(json.dumps(step.value))
            return step, next(self.keys)

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
