"""Errors that the user can act on. Each message is one line that names the cause and the remedy."""


class PlanproofError(Exception):
    """Wrong usage or unreadable input. The command line prints the message and exits 2."""


class ChangedMeanwhile(PlanproofError):
    """A file no longer holds the bytes that a write expected, so it was left alone."""
