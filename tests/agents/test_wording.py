"""Replies, failures and schemas on their way between planproof and an agent."""

import json
from datetime import UTC, datetime

import jsonschema
import pytest

from planproof.agents.base import one_line, unfence
from planproof.agents.failures import diagnose, reset_time
from planproof.agents.strict_schema import strict_schema
from planproof.review import replies

NOW = datetime(2030, 12, 30, 12, 0, tzinfo=UTC).timestamp()


def test_one_fence_around_the_whole_reply_is_removed():
    assert unfence('\n```json\n{"a": "```"}\n```\n') == '{"a": "```"}'


@pytest.mark.parametrize("text", ["Here it is:\n```json\n{}\n```", "```json\n{}\n```\nDone.", '```json\n{"a":', "{}"])
def test_nothing_else_is_repaired(text):
    assert unfence(text) == text


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Please try again in 20.5s.", 20.5),
        ("Your quota will reset after 1h2m3s.", 3723),
        ("try again in 2 days 3 hours", 2 * 86400 + 3 * 3600),
        ("You've hit your limit · resets 3pm (UTC)", 3 * 3600 + 60),
        ("resets 6:30am (Asia/Tokyo)", 9.5 * 3600 + 60),
        ("resets Jan 1, 12pm (UTC)", 2 * 86400 + 60),
        ("resets Feb 31, 9am (UTC)", None),
        ("resets 9am (Nowhere/Land)", None),
        ("try again later", None),
    ],
)
def test_a_reset_time_is_read_or_left_unknown(words, seconds):
    assert reset_time(words, NOW) == (seconds and NOW + seconds)


@pytest.mark.parametrize(
    ("words", "kind", "remedy"),
    [
        ("unexpected status 401 Unauthorized", "login", "Log in."),
        ("Not logged in · Please run /login", "login", "Log in."),
        ("last status: 429", "limit", "Resume later"),
        ("Credit balance is too low", "limit", "Resume later"),
        ("error: unknown option '--safe-mode'", "crashed", "Update acme"),
        ("the prompt has 401 lines too many", "crashed", "Resume"),
    ],
)
def test_a_failure_keeps_its_words_and_gets_a_remedy(words, kind, remedy):
    failure = diagnose("acme", words, how_to_log_in="Log in.")
    assert failure.kind == kind
    assert words in str(failure)
    assert remedy in str(failure)


def test_a_key_is_taken_out_before_a_message_is_cut(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "k3y-" * 10)
    assert "k3y" not in one_line("x" * 130 + "k3y-" * 10 + "y" * 500)


def nodes(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", [])]
    for node in inner + ([schema["items"]] if "items" in schema else []):
        yield from nodes(node)


@pytest.mark.parametrize("kind", replies.Reply.__subclasses__())
def test_every_reply_has_a_strict_schema(kind):
    before = json.dumps(replies.schema_of(kind))
    for node in nodes(strict_schema(replies.schema_of(kind))):
        assert "type" in node or "anyOf" in node or list(node) == ["$ref"]
        if node.get("type") == "object":
            assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
    assert json.dumps(replies.schema_of(kind)) == before


def test_what_the_strict_schema_allows_is_a_valid_reply():
    schema = strict_schema(replies.schema_of(replies.Review))
    reply = dict.fromkeys(schema["properties"]) | {"summary": "Fine.", "findings": []}
    jsonschema.validate(reply, schema)
    assert replies.read_reply(replies.Review, json.dumps(reply))[1] == []
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(reply | {"findings": None}, schema)
