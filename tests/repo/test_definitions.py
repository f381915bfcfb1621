"""The same small type in every language that is parsed."""

import pytest

from planproof.repo import open_repo
from planproof.repo.symbols import Symbols, definitions_in
from planproof.repo.symbols.members import membership, types_named
from planproof.repo.symbols.parameters import read_parameters

SOURCES = {
    "py": "LIMIT = 3\nclass Cart(Base):\n    def add(self, item, count: int): ...",
    "js": "const LIMIT = 3\nclass Cart extends Base {\n  add(item, count) {}\n}",
    "ts": "const LIMIT = 3\nclass Cart extends Base<T> {\n  add(item: Map<A, B>, count: number) {}\n}",
    "tsx": "const LIMIT = 3\ninterface Cart extends Base {\n  add(item: () => void, count: number): void\n}",
    "vue": "<template/><script>const LIMIT = 3\nclass Cart extends Base {\n  add(item, count) {}\n}</script>",
    "go": "package p; const LIMIT = 3\ntype Cart struct { *Base }\nfunc (c *Cart) add(item, count int) {}",
    "rs": "const LIMIT: u8 = 3;\ntrait Cart: Base {\n  fn add(&mut self, item: &'a str, count: u8);\n}",
    "java": "class Cart extends Base {\n  static final int LIMIT = 3;\n  void add(List<A> item, int count) {}\n}",
    "kt": "const val LIMIT = 3\nclass Cart : Base() {\n  fun add(item: A, count: Int) {}\n}\n",
    "cs": "class Cart : Base {\n  const int LIMIT = 3;\n  void add(A item, int count) {}\n}",
    "cpp": "#define LIMIT 3\nclass Cart : public Base {};\nint *Cart::add(const char *item, int count) { return 0; }",
    "rb": "LIMIT = 3\nclass Cart < Base\n  def add(item, count); end\nend",
    "php": "<?php class Cart extends Base {\n  const LIMIT = 3;\n  function add(A $item, $count) {}\n}",
    "swift": "let LIMIT = 3\nclass Cart: Base {\n  func add(_ item: A, times count: Int) {}\n}",
}


@pytest.mark.parametrize("suffix", SOURCES)
def test_types_members_parameters_and_values(suffix):
    found = {it.name: it for it in definitions_in(f"cart.{suffix}", SOURCES[suffix])}
    assert (found["Cart"].kind, found["Cart"].bases) == ("type", ("Base",))
    assert (found["add"].kind, found["add"].owner, found["add"].line) == ("function", "Cart", 3)
    assert [it.name for it in found["add"].parameters] == ["item", "count"]
    assert "count" in found["add"].signature and "{" not in found["add"].signature
    assert found["LIMIT"].value == "3"


def test_c_declarators_and_python_attributes():
    in_c = definitions_in("a.c", "typedef struct { int size; } Box;\nstatic char *name_of(void);")
    assert [(it.full_name, it.kind) for it in in_c] == [
        ("Box", "type"),
        ("Box.size", "variable"),
        ("name_of", "function"),
    ]
    in_python = definitions_in("a.py", "class A:\n    def f(self):\n        self.kept = lost = 1")
    assert [it.full_name for it in in_python if not it.local] == ["A", "A.f", "A.kept"]


def test_other_languages_are_not_parsed():
    assert definitions_in("a.ex", "def add(a), do: a") is None


def test_optional_and_variadic_parameters():
    found = read_parameters("self, a, b=(1, 2), *, c?: string, *rest  # why, though\n")
    assert [it[1:] for it in found] == [
        ("a", False, False),
        ("b", True, False),
        ("c", True, False),
        ("rest", True, True),
    ]


def test_a_large_file_gives_the_same_definition_as_parsing_it_whole(project):
    text = "".join(f"export function step{n}(a: number) {{\n  return a\n}}\n\n" for n in range(400))
    project.write("big.ts", text)
    whole = [it for it in definitions_in("big.ts", text) if it.name == "step250"]
    assert Symbols(open_repo(project.root)).definitions("step250") == whole != []


def test_members_come_from_bases_and_other_files(project):
    project.write("a.go", "package p\ntype Cart struct {\n\tBase\n}\ntype Open struct {\n\tsync.Mutex\n}\n")
    project.write("b.go", "package p\ntype Base struct{ ID int }\nfunc (c Cart) Total() int { return 0 }\n")
    symbols = Symbols(open_repo(project.root))
    [cart], [other] = types_named(symbols, "Cart"), types_named(symbols, "Open")
    assert [membership(symbols, cart, name) for name in ("ID", "Total", "Tax")] == [
        ("b.go:2", True),
        ("b.go:3", True),
        (None, True),
    ]
    assert membership(symbols, other, "Lock") == (None, False)
