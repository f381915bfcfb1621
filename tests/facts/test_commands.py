import pytest
from support.plans import claims_of

from planproof.document import parse
from planproof.facts import apply_corrections, check_plans
from planproof.repo import open_repo

FILES = {
    "Makefile": "test:\n\ttrue\nrun-%:\n\ttrue\n",
    "justfile": "deploy env:\n  true\n",
    "package.json": '{"workspaces":["apps/*"],"scripts":{"lint":"x","db:seed":"x"},"dependencies":{"vite":"5"}}',
    "apps/web/package.json": '{"name":"@shop/web","scripts":{"build":"x"}}',
    "scripts/release.sh": "true\n",
    "tests/unit/test_cart.py": "",
}


@pytest.fixture
def repo(project):
    return project.write_all(FILES)


def outcomes(repo, plan):
    return [claim.severity or claim.verdict for claim in claims_of(repo, plan, "command")]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make test", ["confirmed"]),
        ("CI=1 make -j4 test docs V=1", ["error", "confirmed"]),
        ("make run-web", ["unverifiable"]),
        ("make -f other.mk docs", []),
        ("make sure it works", []),
        ("just deploy staging", ["confirmed"]),
        ("just ship", ["error"]),
        ("npm run lint -- --fix", ["confirmed"]),
        ("npm run format", ["error"]),
        ("npm run format --if-present", []),
        ("npm install left-pad", []),
        ("pnpm db:seed", ["confirmed"]),
        ("pnpm db:reset", ["error"]),
        ("pnpm typecheck", ["warning"]),
        ("pnpm why vite", []),
        ("bun build src/a.ts", []),
        ("yarn install", []),
        ("uv run --frozen pytest tests/unit/test_tax.py", ["warning"]),
        ("vendor/bin/phpunit tests/unit/TaxTest.php", ["warning"]),
        ("bun run vite", []),
        ("bun test", []),
        ("npm run build", ["unverifiable"]),
        ("cd apps/web && npm run build", ["confirmed"]),
        ("cd apps/web && npm run lint", ["error"]),
        ("(cd apps/web && npm run build) && npm run lint", ["confirmed", "confirmed"]),
        ("npm --prefix apps/web run build", ["confirmed"]),
        ("pnpm --filter @shop/web run build", ["confirmed"]),
        ("npm run preview -w apps/web", ["error"]),
        ("yarn workspace @shop/web build", ["confirmed"]),
        ("pnpm -r build", ["confirmed"]),
        ("cd /tmp/demo && make docs", ["unverifiable"]),
        ("cd /home/someone/shop/apps/web && npm run build", ["confirmed"]),
        ("echo 'make docs'", []),
        ("./scripts/publish.sh", ["warning"]),
        ("uv run pytest tests/unit/test_tax.py::test_rate -q", ["warning"]),
        ("cd tests && pytest unit/test_cart.py", []),
        ("bash scripts/release.sh scripts/output.sh", []),
    ],
)
def test_a_command_inline_and_in_a_block(repo, command, expected):
    assert outcomes(repo, f"Run `{command}`.") == expected
    assert outcomes(repo, f"```sh\n{command}\n```\n") == expected


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("Add a `docs` target.\n\nRun `make docs`.", ["planned"]),
        ("```make\ndocs: test\n\ttrue\n```\n\nRun `make docs`.", ["planned"]),
        ('```json\n{"scripts": {"format": "x"}}\n```\n\nRun `npm run format`.', ["planned"]),
        ("## New targets\n\n- `make docs`", ["planned"]),
        ("新增 `docs` 目标。运行 `make docs`。", ["planned"]),
        ("- Modify: `Makefile`\n\nRun `make docs`.", ["warning"]),
        ("Run `make docs` if it exists.", ["unverifiable"]),
        ("Run `make docs` (or `mkdocs build`).", ["warning"]),
        ("```sh\nmake docs 2>/dev/null || mkdocs build\n```", ["warning"]),
        ("```sh\nmake docs  # if there is one\n```", ["unverifiable"]),
        ("Then npm run format.", ["error"]),
        ("Finish with make test-all.", ["warning"]),
        ("That will make follow-up work easy.", []),
        ("Types are checked under the `typecheck` script.", ["warning"]),
        ("Add a case, and run the existing `lint` script.", ["confirmed"]),
        ("CI calls the Makefile's `docs` target.", ["warning"]),
        ("走 package.json 里的 `format` 脚本。", ["warning"]),
        ("Run the `release` script.", []),
        ("Run `npm run format` in `tools/site/`.", ["unverifiable"]),
        ("```sh\n# make docs\ncat <<EOF\nmake docs\nEOF\nmake test\n```", ["confirmed"]),
        ("```sh\ncd apps/web\nnpm run build\n```", ["confirmed"]),
        ("- Test: `tests/unit/test_tax.py`\n\nRun `pytest tests/unit/test_tax.py`.", []),
        ("The new test passes: `pytest tests/unit/test_tax.py`", ["unverifiable"]),
    ],
)
def test_the_words_around_a_command(repo, plan, expected):
    assert outcomes(repo, plan) == expected


def test_with_no_manifest_at_the_top_any_will_do(project):
    project.write("web/package.json", '{"scripts": {"build": "x"}}')
    assert outcomes(project, "Run `npm run build` and `npm run lint`.") == ["confirmed", "warning"]


def test_only_a_slip_of_spelling_is_corrected_unasked(repo):
    document = parse("Run `make tests`, `npm run db-seed` and `make test-all`.", "plan.md")
    [facts] = check_plans([document], open_repo(repo.root))
    assert apply_corrections(document, facts.claims) == "Run `make test`, `npm run db:seed` and `make test-all`."
