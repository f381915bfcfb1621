import pytest
from support.plans import claims_of

FILES = {
    "Cargo.toml": '[workspace]\nmembers=["crates/*"]\n',
    "crates/cart/Cargo.toml": '[package]\nname="shop-cart"\n[features]\ntax=[]\n[dependencies]\nbytes="1"\n',
    "crates/cart/src/main.rs": "",
    "crates/cart/tests/totals.rs": "",
    "crates/cart/examples/demo/main.rs": "",
    "pkg/store/store_test.go": "func TestOpenTwice(t *testing.T) {}\n",
    "pom.xml": "<project><artifactId>shop</artifactId></project>",
    "billing/pom.xml": "<parent><artifactId>shop</artifactId></parent><artifactId>shop-billing</artifactId>",
    "billing/src/test/java/InvoiceTest.java": "class InvoiceTest {}",
    "settings.gradle.kts": 'rootProject.name = "shop"\ninclude(":billing", ":core:data")\n',
    "tests/Shop.Tests/Shop.Tests.csproj": "",
    "Package.swift": '.target(name: "ShopKit")',
    "CMakeLists.txt": "add_executable(shop-cli main.c)",
    "pyproject.toml": '[project]\nname="shop"\n[project.optional-dependencies]\npdf=[]\n[dependency-groups]\ndocs=[]',
    "src/shop/__init__.py": "",
    "src/shop/cli.py": "",
    "tests/test_cart.py": "def test_total(): ...\n",
}


@pytest.fixture
def repo(project):
    return project.write_all(FILES)


def claims(repo, plan):
    return claims_of(repo, plan, "command")


@pytest.mark.parametrize(
    ("command", "right", "wrong", "severity"),
    [
        ("cargo test -p {}", "shop-cart", "shop-till", "error"),
        ("cargo build --features={}", "tax", "vat", "warning"),
        ("cargo test --test {} -- --nocapture", "totals", "sums", "warning"),
        ("cargo run --example {}", "demo", "tour", "warning"),
        ("cargo run --bin {}", "shop-cart", "till", "warning"),
        ("go test -race ./pkg/{}/...", "store", "stock", "warning"),
        ("mvn -pl {} test", ":shop-billing", ":shop-till", "error"),
        ("./mvnw -pl {} test", "billing", "till", "warning"),
        ("mvn test -Dtest={}#total", "InvoiceTest", "RefundTest", "warning"),
        ("./gradlew {}:test", ":core:data", ":core:net", "warning"),
        ("dotnet test tests/{}", "Shop.Tests", "Shop.UnitTests", "warning"),
        ("swift build --target {}", "ShopKit", "ShopCore", "warning"),
        ("cmake --build out --target {}", "shop-cli", "shop-gui", "warning"),
        ("python3 -m shop.{}", "cli", "serve", "warning"),
        ("uv run --group {} mkdocs build", "docs", "site", "warning"),
        ("pip install -e '.[{}]'", "pdf", "xls", "warning"),
        ("pytest tests/test_cart.py::{}", "test_total", "test_refund", "warning"),
    ],
)
def test_a_part_of_the_build(repo, command, right, wrong, severity):
    assert [it.verdict for it in claims(repo, f"Run `{command.format(right)}`.")] == ["confirmed"]
    assert [it.severity for it in claims(repo, f"Run `{command.format(wrong)}`.")] == [severity]


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("Run `cargo test -p bytes`, `cargo test -p <crate>` and `cargo install --features x tool`.", []),
        ("Run `go build -o ./pkg/out`, `python -m http.server` and `cd /tmp && go test ./pkg/stock`.", []),
        ("Create a `shop-till` crate.\n\nRun `cargo test -p shop-till`.", ["planned"]),
        ("Create: `pkg/stock/stock.go`\n\nRun `go test ./pkg/stock`.", ["planned"]),
        ("Run `mvn test -Dtest=RefundTest`.\n\nExpected: FAIL", ["unverifiable"]),
        ("Modify: `tests/test_cart.py`\n\nRun `pytest tests/test_cart.py::test_refund`.", []),
        ("Run `go test ./pkg/store -run TestClose`.", ["confirmed"]),
        ("`go test ./pkg/store -run TestClose` still passes.", ["confirmed", "warning"]),
        ("`go test ./pkg/store -run TestOpen` still passes.", ["confirmed", "confirmed"]),
    ],
)
def test_what_is_not_held_against_a_plan(repo, plan, expected):
    assert [it.severity or it.verdict for it in claims(repo, plan)] == expected


def test_settings_that_compute_their_projects_prove_nothing(project):
    project.write("settings.gradle", 'file("libs").eachDir { include it.name }')
    assert not claims(project, "Run `gradle :cart:test`.")


def test_a_near_name_is_offered(repo):
    [claim] = claims(repo, "Run `cargo test -p shop-carts`.")
    assert (claim.correction, claim.sure) == ("shop-cart", False)
