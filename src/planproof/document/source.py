"""Plans as people save them: bytes to text, and back without changing one that was not edited."""

import codecs
import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from planproof.errors import PlanproofError
from planproof.repo.patterns import lazy_pattern

MAX_BYTES = 5 * 1024 * 1024
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
HTML_SUFFIXES = (".html", ".htm")
BOMS = (  # UTF-32 first: its little-endian mark begins like UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
LEGACY = ["cp1252", "gb18030", "big5", "cp932", "euc_jp", "cp949", "cp1251", "cp1250"]
CONTROL = lazy_pattern(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


class Source(NamedTuple):
    data: bytes
    text: str  # without a byte order mark, and with its own line ends
    encoding: str

    def encode(self, text: str) -> bytes:
        """New text in the file's encoding, behind its byte order mark."""
        bom = next((mark for mark, name in BOMS if name == self.encoding and self.data.startswith(mark)), b"")
        try:
            return bom + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise PlanproofError(
                f"the file is saved as {self.encoding}, which cannot hold {error.object[error.start]!r}. "
                "Save it as UTF-8, then retry."
            ) from error


def read_source(path: Path) -> Source:
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise PlanproofError(f"{path} is a folder. Name a plan in it.")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise PlanproofError(f"{path}: no such file. Check the plan's path.") from error
    except OSError as error:
        raise PlanproofError(f"cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
    return decode(data, str(path))


def decode(data: bytes, name: str) -> Source:
    if len(data) > MAX_BYTES:
        raise PlanproofError(f"{name} is over 5 MB, too large for a plan. Split it, or name another file.")
    source = _unicode(data) or (None if b"\0" in data else _legacy(data))
    if 0 < data.count(0) <= 3 and (source is None or "\0" in source.text) and data[:3].isascii():
        line = data.count(b"\n", 0, data.index(0)) + 1
        raise PlanproofError(f"{name} has a NUL byte in line {line}, as binary files do. Remove it, or name a plan.")
    if source is None or _is_binary(source.text):
        raise PlanproofError(f"{name} is binary, or damaged text. Name a Markdown or HTML plan, saved as UTF-8.")
    if not source.text.strip():
        raise PlanproofError(f"{name} is empty. Write the plan, or name another file.")
    return source


def _is_binary(text: str) -> bool:
    head = text[:8000]
    return "\0" in text or head.startswith("%PDF-") or len(CONTROL.findall(head)) > max(4, len(head) // 20)


def _unicode(data: bytes) -> Source | None:
    bom, encoding = next((pair for pair in BOMS if data.startswith(pair[0])), (b"", "utf-8"))
    if not bom and b"\0" in data[:2000]:  # UTF-16 without a mark: the zeros of its ASCII all fall on one side
        even, odd = data[:2000:2].count(0), data[1:2000:2].count(0)
        if max(even, odd) > 8 * min(even, odd) and max(even, odd) > len(data[:2000]) // 16:
            encoding = "utf-16-be" if even > odd else "utf-16-le"
    try:
        return Source(data, data[len(bom) :].decode(encoding), encoding)
    except UnicodeDecodeError:
        return None


def _legacy(data: bytes) -> Source | None:
    """The likeliest encoding that gives the same bytes back, so that a wrong guess still damages nothing."""
    declared = re.search(rb"<meta[^<>]{0,100}charset=[\"']?([\w-]+)", data[:2000], re.I)
    guesses = [declared[1].decode()] if declared else []
    # Western text has its accents one or two at a time, which is too little for a detector to go on.
    if re.search(rb"[\x80-\xff]{4}", data):
        from charset_normalizer import from_bytes

        guesses += [match.encoding for match in from_bytes(data, cp_isolation=LEGACY)]
    for encoding in [*guesses, "cp1252", "latin-1"]:
        try:
            text = data.decode(encoding)
            if text.encode(encoding) == data:
                return Source(data, text, encoding)
        except (UnicodeError, LookupError):
            continue
    return None


def is_plan_name(name: str | Path) -> bool:
    return str(name).lower().endswith(MARKDOWN_SUFFIXES + HTML_SUFFIXES)


def plan_files(folder: Path) -> list[Path]:
    """The plans in a folder and below it, without hidden folders, index pages and review reports."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        paths = [Path(parent, name) for name in names if is_plan_name(name) and not name.startswith(".")]
        found += [path for path in paths if path.is_file() and not _is_by_product(path)]
    return sorted(found)


def _is_by_product(path: Path) -> bool:
    return path.name.lower() in ("index.html", "index.htm") or path.name.lower().endswith("-review.html")
