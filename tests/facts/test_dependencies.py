import pytest
from support.plans import claims_of

from planproof.facts.versions import fits

NODE = {"package.json": '{"dependencies": {"date-fns": "^3.6.0", "zod": "3.22.4"}, "engines": {"node": ">=20"}}'}
GO = {"go.mod": "module shop\n\ngo 1.23.2\n\nrequire example.com/acme/queue/v2 v2.4.1\n"}
PYTHON = {"pyproject.toml": '[project]\nname="shop"\nrequires-python=">=3.11"\ndependencies=["PyYAML>=6"]'}
RUST = {
    "Cargo.toml": '[package]\nname="shop"\nrust-version="1.80"\n[dependencies]\nbytes="1.4"\n',
    "Cargo.lock": '[[package]]\nname = "bytes"\nversion = "1.9.0"\n[[package]]\nname = "itoa"\nversion = "1.0.9"\n',
    "src/main.rs": "fn main() { let ledger = 1; }",
}
RUBY = {"Gemfile": "gem 'rails'\n", "Gemfile.lock": "GEM\n  specs:\n    rack (3.1.0)\n    rails (7.2.1)\n"}
JAVA = {
    "build.gradle": "plugins { id 'org.springframework.boot' version '3.3.0' }\n"
    "api 'junit:junit:4.13'\napi 'org.junit.jupiter:junit-jupiter:5.10.0'\n"
}
MONOREPO = {
    "package.json": '{"dependencies": {"zod": "3.22.4"}}',
    "apps/web/package.json": '{"name": "shop-web", "dependencies": {"ky": "1.2.0"}}',
    "apps/api/package.json": '{"name": "shop-api", "dependencies": {"hono": "4.0.0"}}',
}


def claims(project, files, plan):
    return claims_of(project.write_all(files), plan, "dependency", "version")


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


@pytest.mark.parametrize(
    ("files", "plan", "expected"),
    [
        (RUST, "Sort with the `rayon` crate that the workspace has.", ["error"]),
        (RUST, "We already pull in `rayon`.", ["warning"]),
        (RUST, "Cache it in `moka`, a dependency we carry today.", ["warning"]),
        (RUST, "Rayon is already a dependency.", ["warning"]),
        (RUST, "`itoa` is already a dependency.", ["warning"]),
        (RUST, "`itoa` is already a transitive dependency.", ["unverifiable"]),
        (RUST, "The report already depends on `ledger`.", []),
        (RUST, "`ledger` is already a dependency of the report.", []),
        (RUST, "Keep the existing shared crate and the existing dependency order.", []),
        (RUST, "Run `cargo add rayon`.\n\nBy now `rayon` is already a dependency.", ["planned"]),
        (RUST, "Add `bytes` as a new dependency.", ["warning"]),
        (RUST, "The crate has no `bytes` dependency.", ["warning"]),
        (RUST, "工作区已有 `tokio` crate。", ["error"]),
        (RUBY, "`rack` is already a dependency.", ["unverifiable"]),
        (NODE, "断言用已安装的 `supertest`。", ["warning"]),
        (NODE, "`ffmpeg` is already installed in the worker image.", []),
        (NODE, "`exports` is already in package.json.", []),
        (NODE, "The `sync-all` command reads our existing package.json.", []),
        (NODE | {"pubspec.yaml": "dependencies:\n  dio: 5\n"}, "`dio` is already a dependency.", ["unverifiable"]),
        (PYTHON, "`asyncio` is already a dependency.", []),
        (MONOREPO, "`hono` is already in `apps/web/package.json`.", ["warning"]),
        (MONOREPO, "`hono` is not a dependency of `shop-web` yet.", ["confirmed"]),
        (MONOREPO, "`hono` is not a dependency yet.", []),
        (MONOREPO, "Modify: `apps/api/package.json`\n\n`hono` is not a dependency yet.", ["warning"]),
    ],
)
def test_what_is_said_to_be_there(project, files, plan, expected):
    assert [claim.severity or claim.verdict for claim in claims(project, files, plan)] == expected


@pytest.mark.parametrize(
    ("files", "plan", "expected"),
    [
        (GO, "The project pins queue at 2.1.", ["warning"]),
        (GO, "Add a retry with `acme/queue` (v2.1.0 in go.mod).", ["warning"]),
        (GO, "Add `acme/queue` v2.5.0 to go.mod.", []),
        (GO, "Upgrade `acme/queue` from v2.1.0 to v2.5.0.", ["warning"]),
        (GO, "Upgrade `acme/queue` to v2.5.0.\n\nThen `acme/queue` v2.5.0 retries.", []),
        (GO, "We use `acme/queue` for that. Note the pinned version (v2.1.0).", ["warning"]),
        (GO, "It takes version 2.1.0 of `acme/queue`.", ["warning"]),
        (GO, "go.mod 里 queue 的版本是 v2.1.0。", ["warning"]),
        (GO, "go.mod declares go 1.21.", ["warning"]),
        (NODE, "We're on zod 4, so that works.", ["warning"]),
        (NODE, "The project uses zod in 4 files.", []),
        (NODE, "It takes `zod` >= 3.0.", []),
        (RUST, "`bytes` is locked at 1.9.", ["confirmed"]),
        (RUST, "`bytes` is pinned at 1.6.", ["warning"]),
        (RUST, "The MSRV is 1.70.", ["warning"]),
        (RUBY, "The app runs Rails 6.1.", ["warning"]),
        (JAVA, "The service is on Spring Boot 2.7.", ["warning"]),
        (JAVA, "We use JUnit 5.", []),
        ({"package.json": '{"dependencies": {"uuid": "9.0.0"}}'}, "Each id is a UUID v4.", []),
        ({".nvmrc": "v22.1.0\n"}, "We are on Node 18.", ["warning"]),
    ],
)
def test_a_version_beside_a_name(project, files, plan, expected):
    found = [claim for claim in claims(project, files, plan) if claim.kind == "version"]
    assert [claim.severity or claim.verdict for claim in found] == expected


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
        ("[1.2,2.0)", "1.5", "2.1"),
        ("33.1.0-jre", "33.1", "32.0"),
        ("^5.0.0-beta.1", "5.2", "4.0"),
        ("^16 || ^18", "18.2", "17"),
    ],
)
def test_ranges(declared, inside, outside):
    assert (fits(inside, declared), fits(outside, declared)) == (True, False)


@pytest.mark.parametrize("declared", ["workspace:*", "$(Log4Version)", "github:acme/s3#main", "dev-v2"])
def test_no_version_is_no_answer(declared):
    assert fits("1.0", declared) is None
