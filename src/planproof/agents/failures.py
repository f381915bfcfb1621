"""From a program's or a server's own words to a failure that names the cause and the remedy."""

import os
import re
import time
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from planproof.agents.base import one_line
from planproof.agents.protocol import AgentFailed, Usage

STATUS = re.compile(r"(?:status|error|code|http)\W{0,3}([45]\d\d)\b", re.IGNORECASE)
NO_LOGIN = re.compile(r"not logged in|/login|log ?in again|sign in again|unauthorized|api[ _]key (is )?not valid", re.I)
LIMIT = re.compile(r"(usage|rate|session|weekly|your)[ _]limit|quota|credit balance|too many requests", re.IGNORECASE)
OUTDATED = re.compile(r"(unknown|unexpected) (option|argument)", re.IGNORECASE)

DELAY = re.compile(r"(?:again in|retry in|retry after|resets? (?:in|after)) ((?:[\d.]+ ?[a-z]+,? ?)+)", re.IGNORECASE)
SECONDS = {"ms": 0.001, "d": 86400, "h": 3600, "m": 60, "s": 1}
CLOCK = re.compile(
    r"(?:again at|resets(?: at)?) (?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d+)[a-z]*,? (?:\d{4} )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap])m(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def timed_out(name: str, seconds: float) -> AgentFailed:
    return AgentFailed("timeout", f"{name} gave no reply within {seconds:g} s. Resume, with a longer --timeout.")


def session_lost(name: str) -> AgentFailed:
    return AgentFailed("session_lost", f"{name} no longer has the earlier conversation.")


def diagnose(
    name: str,
    words: str,
    *,
    how_to_log_in: str,
    status: int | None = None,
    reset_at: float | None = None,
    usage: Usage | None = None,
) -> AgentFailed:
    """Tell a bad login and a limit, which the user can mend or wait out, from everything else."""
    said = one_line(words) or "it gave no reason"
    if named := STATUS.search(words):
        status = status or int(named[1])
    if status and str(status) not in said:
        said = f"HTTP {status}: {said}"
    if status in (402, 429) or LIMIT.search(words):
        message = f"{name} hit a usage limit: {said}. Resume later, or with another agent."
        return AgentFailed("limit", message, reset_at=reset_at or reset_time(words), usage=usage)
    if status in (401, 403) or NO_LOGIN.search(words):
        return AgentFailed("login", f"{name} has no valid login: {said}. {how_to_log_in}", usage=usage)
    if OUTDATED.search(words):
        remedy = f"Update {name}: this version lacks an option that planproof needs."
    elif os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"):
        remedy = "Codex's sandbox has no network: run planproof outside it, or use --agent host."
    else:
        remedy = "Resume to try again, or test it with `planproof doctor --smoke`."
    return AgentFailed("crashed", f"{name} failed: {said}. {remedy}", usage=usage)


def reset_time(words: str, now: float | None = None) -> float | None:
    """When a limit ends, from "try again in 1h30m", "try again at 7:22 AM" or "resets Jan 3, 9am (Asia/Tokyo)"."""
    now = time.time() if now is None else now
    if delay := DELAY.search(words):
        parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[dhms])", delay[1].lower())
        return now + sum(float(count) * SECONDS[unit] for count, unit in parts) if parts else None
    if clock := CLOCK.search(words):
        with suppress(ValueError, ZoneInfoNotFoundError):
            return _next_time(clock, now)
    return None


def _next_time(clock: re.Match[str], now: float) -> float:
    today = datetime.fromtimestamp(now, ZoneInfo(clock["zone"]) if clock["zone"] else None)
    hour = int(clock["hour"]) % 12 + (12 if clock["half"].lower() == "p" else 0)
    # The seconds were cut off, so only the end of that minute is sure.
    moment = today.replace(hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0) + timedelta(minutes=1)
    if clock["month"]:
        moment = moment.replace(month=MONTHS.index(clock["month"].lower()) + 1, day=int(clock["day"]))
        if moment.month < today.month:
            moment = moment.replace(year=today.year + 1)
    elif moment < today:
        moment += timedelta(days=1)
    return moment.timestamp()
