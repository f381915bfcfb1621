"""SARIF 2.1.0, for code scanning and editors."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from planproof import __version__
from planproof.render.annotation import Annotation
from planproof.render.plain import plain

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def to_sarif(annotations: Iterable[Annotation], rules: Mapping[str, str] | None = None) -> str:
    """The log as JSON text. `rules` gives a sentence for each rule's id."""
    listed = list(annotations)
    ids = sorted({annotation.rule for annotation in listed})
    driver = {
        "name": "planproof",
        "version": __version__,
        "rules": [{"id": rule, "shortDescription": {"text": (rules or {}).get(rule, rule)}} for rule in ids],
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(annotation, ids.index(annotation.rule)) for annotation in listed],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(annotation: Annotation, rule_index: int) -> dict[str, Any]:
    path = Path(annotation.path)
    artifact = (
        {"uri": path.as_uri()}
        if path.is_absolute()
        else {"uri": quote(annotation.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    )
    region = {"startLine": max(annotation.line, 1)}
    if annotation.column and annotation.end_column:
        region |= {"startColumn": annotation.column, "endColumn": annotation.end_column}
    result = {
        "ruleId": annotation.rule,
        "ruleIndex": rule_index,
        "level": annotation.level,
        "message": {"text": _text(": ".join(part for part in (annotation.title, annotation.message) if part))},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }
    if annotation.replacement is not None and "startColumn" in region:
        replacement = {"deletedRegion": region, "insertedContent": {"text": annotation.replacement}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}]}]
    return result


def _text(text: str) -> str:
    """Viewers turn `[text](target)` into a link."""
    return plain(text).replace("](", "] (")
