"""What a file is for, as far as its name tells."""

from planproof.repo.patterns import lazy_pattern

_NOT_WRITTEN = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".icns", ".bmp", ".svg", ".pdf"),
    *(".zip", ".gz", ".tgz", ".xz", ".bz2", ".jar", ".woff", ".woff2", ".ttf", ".otf", ".eot"),
    *(".mp3", ".mp4", ".mov", ".wav", ".webm", ".so", ".dll", ".exe", ".wasm", ".pyc", ".class", ".bin"),
    *(".db", ".sqlite", ".sqlite3", ".lock", ".lockb", "-lock.json", "-lock.yaml", "go.sum"),
    *(".map", ".min.js", ".min.css"),
)
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".txt", ".org", ".tex", ".log", ".diff", ".patch")
_TEST = lazy_pattern(
    r"(?:^|/)(?:(?:\w+[_-])?tests?|__tests__|spec|e2e|testdata|[\w.]*Tests?)/"
    r"|(?:^|/)(?:test[_-][^/]*|conftest\.py|tests?\.\w+)$"
    r"|(?:[._-](?:test|tests|spec)|[a-z0-9](?:Tests?|Spec))\.\w+$"
)
_VENDORED = lazy_pattern(r"(?:^|/)(?:vendor|vendored|third[_-]party|node_modules|Pods|site-packages)/")


def is_searchable(path: str) -> bool:
    """False for media, archives, lock files and minified code."""
    return not path.endswith(_NOT_WRITTEN)


def is_prose(path: str) -> bool:
    """Documents speak of names that are gone or still to come, so they prove nothing about code."""
    return path.endswith(_PROSE) and not path.endswith("CMakeLists.txt")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_vendored(path: str) -> bool:
    return bool(_VENDORED.search(path))
