"""From a program's or a server's own words to a failure that names the cause and the remedy."""

from planproof.agents.protocol import AgentFailed


def timed_out(name: str, seconds: float) -> AgentFailed:
    return AgentFailed("timeout", f"{name} gave no reply within {seconds:g} s. Resume, with a longer --timeout.")
