"""The library's blocking functions as MCP tool calls: their results, their progress and their cancellation."""

import json
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import anyio
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

from planproof.errors import PlanproofError
from planproof.review.progress import Announced, CallChanged, Progress
from planproof.review.result import Result

POLL_SECONDS, HEARTBEAT_SECONDS = 0.1, 10


def answer(work: Callable[[], Any]) -> CallToolResult:
    """The same JSON as `--format json` prints."""
    try:
        data = work().to_json()
    except PlanproofError as error:
        raise ToolError(str(error)) from error
    text = TextContent(type="text", text=json.dumps(data, ensure_ascii=False))
    return CallToolResult(content=[text], structured_content=data)


async def drive(context: Context, work: Callable[..., Result]) -> CallToolResult:
    """Run the loop in a thread. Cancelling ends its agents, and leaves the run resumable."""
    cancel = threading.Event()
    events: deque[Progress] = deque()
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(answer, partial(work, on_event=events.append, cancel=cancel))
        try:
            await _report(context, events, done)
        finally:
            cancel.set()
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(done.exception)
    return done.result()


async def _report(context: Context, events: deque[Progress], done: Future[CallToolResult]) -> None:
    count, message, told = 0, "starting", anyio.current_time()
    while not done.done() or events:
        if events:
            message = _words(events.popleft())
        elif anyio.current_time() < told + HEARTBEAT_SECONDS:  # clients give up on a tool that stays silent
            await anyio.sleep(POLL_SECONDS)
            continue
        count, told = count + 1, anyio.current_time()
        await context.report_progress(count, message=message)


def _words(event: Progress) -> str:
    if isinstance(event, Announced):
        return "; ".join((event.run, *event.lines))
    return f"round {event.round}, {event.label}: {event.state}" if isinstance(event, CallChanged) else event.line
