"""The SDK's client against `planproof mcp`, over stdio."""

import os
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.project import PLANPROOF
from support.scripted import (
    MENDED_PLAN,
    PLAN,
    PLAN_NAME,
    clean,
    edit,
    finding,
    fixed_once,
    question,
    review,
    revision,
    when,
)

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def connect(library, mode="auto"):
    """The server starts outside the repository, as clients often start it."""
    project = library.project
    server = StdioServerParameters(
        command=PLANPROOF[0],
        args=[*PLANPROOF[1:], "mcp", "--repo", str(project.root)],
        env={**project.env, "PLANPROOF_AGENT": library.agent.spec, "PLANPROOF_REVIEWERS": "1"},
        cwd=project.home,
    )
    async with Client(server, mode=mode) as client:
        yield client


async def call(client, tool, progress=None, **arguments):
    answer = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not answer.is_error, answer.content
    return answer.structured_content


async def test_the_tools_are_typed_and_check_answers_like_the_command(library):
    async with connect(library) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        by_path = await call(client, "check", plans=[PLAN_NAME])
        by_text = await call(client, "check", text=PLAN.replace("loans.py", "loans.py:400"))
    assert set(tools) == {"check", "review", "plan", "status", "resume"}
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == {"check", "status"}
    assert "approved" in tools["review"].output_schema["properties"]["outcome"]["enum"]
    assert by_path == library.project.json("check", PLAN_NAME)[1]
    assert "error" in [claim["severity"] for claim in by_text["plans"][0]["claims"]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_review_reports_progress_and_mends_the_plan(library, mode):
    library.agent.play(*fixed_once())
    told = []

    async def progress(done, total, message):
        told.append((done, message))

    async with connect(library, mode) as client:
        result = await call(client, "review", progress, targets=[PLAN_NAME], write=True)
        assert (await call(client, "status"))["run"] == result["run"]
    assert (result["outcome"], result["rounds"], result["written"]) == ("approved", 2, True)
    assert library.plan.read_text() == MENDED_PLAN
    assert [done for done, _ in told] == list(range(1, len(told) + 1))
    assert result["run"] in told[0][1]
    assert any(message.startswith("round 2") for _, message in told)


async def test_cancelling_ends_the_agent_and_the_run_resumes(library):
    library.agent.play(when("review", review(), nth=1, sleep=600), *clean())
    async with connect(library) as client:
        async with anyio.create_task_group() as group:
            group.start_soon(client.call_tool, "review", {"targets": [PLAN_NAME]})
            asked = await anyio.to_thread.run_sync(library.agent.wait_for, "review")
            group.cancel_scope.cancel()
        assert (await call(client, "status", wait=60))["outcome"] == "interrupted"
        with pytest.raises(ProcessLookupError):
            os.kill(asked["pid"], 0)
        assert (await call(client, "resume"))["outcome"] == "approved"


async def test_a_client_that_cannot_write_files_answers_questions_and_plans(library):
    library.agent.play(
        when("review", review(finding(), questions=[question()]), nth=1), when("review", review(R1="resolved"))
    )
    async with connect(library) as client:
        asked = await call(client, "review", text=PLAN, plan_with="host")
        waiting = await call(client, "resume", answers={"Q1": "1"})
        done = await call(client, "resume", replies={"1": revision(edit())})
    assert [result["outcome"] for result in (asked, waiting, done)] == ["needs_input", "waiting", "approved"]
    assert library.project.read(done["final_plans"][0]) == MENDED_PLAN


async def test_a_plan_is_drafted_in_the_background(library):
    library.agent.play(when("draft", {"markdown": MENDED_PLAN}), when("verify", {"claims": []}), *clean())
    async with connect(library) as client:
        started = await call(client, "plan", request="Let readers renew", planners=1, clarify=False, background=True)
        done = await call(client, "status", run=started["run"], wait=60)
    assert (done["outcome"], done["written"]) == ("approved", True)


async def test_bad_input_is_an_error_in_words_and_runs_nothing(library):
    refused = [
        ("check", {"plans": ["docs/gone.md"]}, "no such file"),
        ("review", {"targets": [PLAN_NAME], "agent": library.agent.spec}, "may not name a command"),
        ("review", {"targets": [PLAN_NAME], "rounds": 0}, "rounds"),
        ("status", {"run": "nothing"}, "run"),
    ]
    async with connect(library) as client:
        for tool, arguments, said in refused:
            answer = await client.call_tool(tool, arguments)
            assert answer.is_error
            assert said in answer.content[0].text
    assert library.agent.requests() == []
