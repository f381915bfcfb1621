import pytest

from planproof.document import parse
from planproof.facts import check_plans
from planproof.facts.versions import fits
from planproof.repo import open_repo

NODE = {"package.json": '{"dependencies": {"date-fns": "^3.6.0", "zod": "3.22.4"}, "engines": {"node": ">=20"}}'}
GO = {"go.mod": "module shop\n\ngo 1.23.2\n\nrequire example.com/acme/queue/v2 v2.4.1\n"}
PYTHON = {"pyproject.toml": '[project]\nname="shop"\nrequires-python=">=3.11"\ndependencies=["PyYAML>=6"]'}


def claims(project, files, plan):
    for name, text in files.items():
        project.write(name, text)
    [facts] = check_plans([parse(plan, "plan.md")], open_repo(project.root))
    return [claim for claim in facts.claims if claim.kind in ("dependency", "version")]


@pytest.mark.parametrize(
    ("files", "plan", "expected"),
    [
        (NODE, "`zod` is already a dependency.", ["confirmed"]),
        (NODE, "`zod` and `dayjs` are already in `package.json`.", ["confirmed", "error"]),
        (NODE, "We already depend on `date-fns/format`.", ["confirmed"]),
        (NODE, "直接用已依赖的 `dayjs`。", ["error"]),
        (NODE, "`zod` is not a dependency yet.", ["warning"]),
        (NODE, "`dayjs` is not a dependency yet.", ["confirmed"]),
        (NODE, "Add `dayjs` as a dependency.", []),
        (NODE, "Check whether `dayjs` is already a dependency.", []),
        (NODE, "Use `zod`'s `parse` (already a dependency).", []),
        (PYTHON, "`yaml` is already a dependency.", ["unverifiable"]),
        (PYTHON, "`httpx` is already a dependency.", ["warning"]),
        ({}, "`httpx` is already a dependency.", []),
        (NODE, "It uses `date-fns` 3.7.", ["confirmed"]),
        (NODE, "It uses `zod@4.0.0`.", ["warning"]),
        (NODE, "We have zod 3.20, as pinned in package.json.", ["error"]),
        (NODE, "Upgrade to `zod` 4.0.", []),
        (NODE, "Parsing with `zod` takes 0.5 ms.", []),
        (GO, "The queue v2.4.1 client retries.", ["confirmed"]),
        (GO, "It needs `acme/queue` (v2.1.0 in go.mod).", ["error"]),
        (GO, "Pinned for the queue: `other/tool@1.4.3`.", []),
        (NODE, "Then `package.json` has `keywords`.", []),
        (GO, "**Language**: Go 1.23", ["confirmed"]),
        (GO, "**Language**: Go 1.21", ["warning"]),
        (GO, "The runtime has had this since Go 1.21.", []),
        (PYTHON, "Tech stack: Python 3.13", ["confirmed"]),
        (PYTHON, "Tech stack: Python 3.9", ["warning"]),
        (NODE, "技术栈：Node.js 18", ["warning"]),
    ],
)
def test_claims_are_held_against_the_manifests(project, files, plan, expected):
    assert [claim.severity or claim.verdict for claim in claims(project, files, plan)] == expected


def test_a_wrong_version_gets_the_right_one(project):
    [claim] = claims(project, GO, "**Language**: Go 1.21")
    assert (claim.correction, claim.evidence) == ("Go 1.23", "go.mod has go 1.23.2")


@pytest.mark.parametrize(
    ("declared", "inside", "outside"),
    [
        ("1.2.3", "1.2", "1.3"),
        ("^1.2.0", "1.9", "2.0"),
        ("^0.8", "0.8.3", "0.9"),
        ("~1.2.3", "1.2.9", "1.3"),
        ("~> 7.1", "7.2", "8.0"),
        (">=2,<3", "2.9", "3.0"),
        ("<3.1.5", "3.1", "3.2"),
        ("^16 || ^18", "18.2", "17"),
    ],
)
def test_ranges(declared, inside, outside):
    assert (fits(inside, declared), fits(outside, declared)) == (True, False)


def test_no_version_is_no_answer():
    assert fits("1.0", "workspace:*") is None
