"""What a file is for, as far as its name tells."""

import re

_NOT_WRITTEN = re.compile(
    r"(?:\.(?:png|jpe?g|gif|webp|ico|icns|bmp|svg|pdf|zip|gz|tgz|xz|bz2|jar|woff2?|ttf|otf|eot|mp[34]|mov|wav|webm"
    r"|so|dll|exe|wasm|pyc|class|bin|db|sqlite3?|lock|lockb|map|min\.js|min\.css)|-lock\.(?:json|yaml)|go\.sum)$"
)
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".txt", ".org", ".tex", ".log", ".diff", ".patch")
_TEST = re.compile(
    r"(?:^|/)(?:(?:\w+[_-])?tests?|__tests__|spec|e2e|testdata|[\w.]*Tests?)/"
    r"|(?:^|/)(?:test[_-][^/]*|conftest\.py|tests?\.\w+)$"
    r"|(?:[._-](?:test|tests|spec)|[a-z0-9](?:Tests?|Spec))\.\w+$"
)
_VENDORED = re.compile(r"(?:^|/)(?:vendor|vendored|third[_-]party|node_modules|Pods|site-packages)/")


def is_searchable(path: str) -> bool:
    """False for media, archives, lock files and minified code."""
    return not _NOT_WRITTEN.search(path, max(0, len(path) - 12))


def is_prose(path: str) -> bool:
    """Documents speak of names that are gone or still to come, so they prove nothing about code."""
    return path.endswith(_PROSE) and not path.endswith("CMakeLists.txt")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_vendored(path: str) -> bool:
    return bool(_VENDORED.search(path))
