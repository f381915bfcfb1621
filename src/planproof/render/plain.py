"""Text from plans, repositories and models, made safe to print."""

from planproof.repo.patterns import lazy_pattern

# Controls (so no escape sequence can start), marks that reorder or break a line, and halves of characters.
UNSAFE = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Keep line feeds and tabs, and show every other control character as U+FFFD, so that nothing hides."""
    return UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(plain(text).split())
