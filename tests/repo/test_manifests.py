import pytest

from planproof.repo import open_repo
from planproof.repo.manifests import Locks, Manifests

POM = """<project><properties><v>2.17.0</v><java.version>21</java.version></properties>
<!-- <dependency><groupId>a</groupId><artifactId>old</artifactId></dependency> -->
<dependency><groupId>org.x</groupId><artifactId>core</artifactId><version>${v}</version></dependency></project>"""


def manifests(project, files):
    for name, text in files.items():
        project.write(name, text)
    return Manifests(open_repo(project.root))


@pytest.mark.parametrize(
    ("name", "text", "dependencies", "toolchain"),
    [
        ("package.json", '{"devDependencies":{"a":"^1.2"},"engines":{"node":">=20"}}', {"a": "^1.2"}, {"node": ">=20"}),
        (
            "pyproject.toml",
            '[project]\nrequires-python=">=3.11"\ndependencies=["a[x]>=2,<3; os_name==\'nt\'"]\n'
            '[dependency-groups]\ndev=["b", {include-group="c"}]',
            {"a": ">=2,<3", "b": ""},
            {"python": ">=3.11"},
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\npython="^3.9"\na={version="1"}',
            {"a": "1"},
            {"python": "^3.9"},
        ),
        ("requirements/dev.txt", "# note\n-r base.txt\na==1.0  # why\n", {"a": "==1.0"}, {}),
        ("Pipfile", '[packages]\na="*"', {"a": "*"}, {}),
        ("setup.py", "setup(install_requires=['a>=1', 'b'])", {"a": ">=1", "b": ""}, {}),
        (
            "go.mod",
            "module m\ngo 1.22\nrequire x.io/a v1.0.0\nrequire (\n\tx.io/b/v2 v2.1.0 // indirect (old)\n)\n",
            {"x.io/a": "1.0.0", "x.io/b/v2": "2.1.0"},
            {"go": "1.22"},
        ),
        ("Cargo.toml", '[dependencies]\na="0.8"\nb={workspace=true}', {"a": "0.8", "b": ""}, {}),
        ("pom.xml", POM, {"org.x:core": "2.17.0"}, {"java": "21"}),
        ("build.gradle.kts", 'api("io.x:y:3.1")\njvmToolchain(17)', {"io.x:y": "3.1"}, {"java": "17"}),
        ("libs.versions.toml", '[versions]\nv="2"\n[libraries]\na={module="g:a",version.ref="v"}', {"g:a": "2"}, {}),
        (
            "App.csproj",
            '<TargetFramework>net8.0</TargetFramework><PackageReference Include="A.B" Version="3.1" />',
            {"A.B": "3.1"},
            {".net": "8.0"},
        ),
        ("CMakeLists.txt", "set(CMAKE_CXX_STANDARD 20)\nfind_package(fmt 10 REQUIRED)", {"fmt": ">=10"}, {"c++": "20"}),
        ("CMakeLists.txt", "FetchContent_Declare(json\n GIT_TAG v3.11.2)", {"json": "3.11.2"}, {}),
        ("setup.cfg", "[options]\r\ninstall_requires =\r\n  a>=1\r\n  b\r\n", {"a": ">=1", "b": ""}, {}),
        ("pnpm-workspace.yaml", "catalog:\n  '@x/a': ^1.2.0 # why\n", {"@x/a": "^1.2.0"}, {}),
        ("build.gradle", "def v = '2.1'\napi \"io.x:y:$v\"", {"io.x:y": "2.1"}, {}),
        ("packages.config", "<package id='A' version='1.0' />", {"A": "1.0"}, {}),
        ("A.fsproj", "<TargetFrameworks>net8.0;net9.0</TargetFrameworks>", {}, {".net": "8.0 || 9.0"}),
        ("Podfile", "pod 'A', '~> 5.0'", {"A": "~> 5.0"}, {}),
        ("conanfile.txt", "[requires]\nzlib/1.3\n", {"zlib": "1.3"}, {}),
        ("vcpkg.json", '{"dependencies":["a",{"name":"b","version>=":"2"}]}', {"a": "", "b": ">=2"}, {}),
        ("Gemfile", "ruby '3.3.0'\ngem 'a', '~> 7.1', require: false\n# gem 'b'", {"a": "~> 7.1"}, {"ruby": "3.3.0"}),
        ("composer.json", '{"require":{"php":"^8.2","v/a":"^3"}}', {"v/a": "^3"}, {"php": "^8.2"}),
        ("Package.swift", '.package(url: "https://example.com/x/log.git", from: "1.5.0")', {"log": "^1.5.0"}, {}),
    ],
)
def test_each_language_is_read(project, name, text, dependencies, toolchain):
    [manifest] = manifests(project, {name: text}).all
    assert (manifest.dependencies, manifest.toolchain) == (dependencies, toolchain)


@pytest.mark.parametrize(
    ("name", "lock", "text"),
    [
        ("package.json", "package-lock.json", '{"node_modules/a-b": {"dev": true,\n"version": "1.2.3"}}'),
        ("package.json", "pnpm-lock.yaml", "  '@x/a-b@9.0.0':\n  a-b@1.2.3:\n"),
        ("package.json", "yarn.lock", 'a-b@^1.0.0:\r\n  version "1.2.3"\r\n'),
        ("package.json", "bun.lock", '"a-b": ["a-b@1.2.3", ""]'),
        ("pyproject.toml", "uv.lock", 'name = "A_B"\nversion = "1.2.3"'),
        ("go.mod", "go.sum", "x.io/a-b v1.2.3 h1:x\nx.io/a-b v1.0.0/go.mod h1:x\n"),
        ("Gemfile", "Gemfile.lock", "    a-b (1.2.3)\n      a-b (>= 1)\n"),
        ("composer.json", "composer.lock", '{"name": "v/a-b",\n"version": "v1.2.3"}'),
        ("A.csproj", "packages.lock.json", '{"A-B": {"type": "Direct", "resolved": "1.2.3"}}'),
        ("Package.swift", "Package.resolved", '{"identity" : "a-b", "state" : {"version" : "1.2.3"}}'),
    ],
)
def test_a_lock_file_is_found_from_a_member(project, name, lock, text):
    [manifest] = manifests(project, {f"app/{name}": "", lock: text}).all
    locks = Locks(open_repo(project.root))
    assert (locks.find(manifest, "a-b"), locks.find(manifest, "b")) == ((lock, ["1.2.3"]), None)


@pytest.mark.parametrize(
    ("name", "text", "toolchain"),
    [
        (".ruby-version", "ruby-3.3.1\n", {"ruby": "3.3.1"}),
        (".nvmrc", "lts/*\n", {}),
        ("rust-toolchain.toml", '[toolchain]\nchannel = "1.80"', {"rust": "1.80"}),
        ("rust-toolchain", "nightly-2025-01-01", {}),
        ("global.json", '{"sdk": {"version": "9.0.100"}}', {".net": "9.0"}),
        (".tool-versions", "nodejs 22.1.0\ngolang 1.23\n", {"node": "22.1.0", "go": "1.23"}),
    ],
)
def test_version_files(project, name, text, toolchain):
    [found] = manifests(project, {name: text}).version_files
    assert found.toolchain == toolchain


@pytest.mark.parametrize("text", ["{", "[]", '{"scripts": 3}', ""])
def test_a_broken_manifest_proves_nothing(project, text):
    assert not manifests(project, {"package.json": text}).read("package.json").complete


def test_nor_does_one_that_is_not_text(project):
    assert not manifests(project, {"go.mod": "module m\0"}).read("go.mod").complete


@pytest.mark.parametrize(
    "root",
    [
        {"package.json": '{"workspaces": ["apps/*"]}'},
        {"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - 'apps/*'\n"},
    ],
)
def test_workspaces(project, root):
    found = manifests(project, {**root, "apps/web/package.json": "{}", "tools/package.json": "{}"})
    assert [it.folder for it in found.members(found.read("package.json"))] == ["apps/web"]
    assert found.nearest("package.json", "apps/web/src").folder == "apps/web"


def test_make_targets(project):
    makefile = (
        "URL := a:b\nAPPS = x y\n.PHONY: all\nall lint: \\\n dep\n\techo no: rule\n$(APPS):\nrun-%:\ninclude m/*.mk"
    )
    targets = manifests(project, {"Makefile": makefile, "m/docs.mk": "docs::\n"}).targets("make", "")
    assert targets.names == {"all", "lint", "x", "y", "docs"}
    assert targets.may_have("run-web")
    assert not targets.may_have("deploy")


@pytest.mark.parametrize("text", ["include $(SDK)/rules.mk\n", "%:\n\ttrue\n", "$(eval $(call rule,a))\n"])
def test_a_makefile_that_could_hold_any_target(project, text):
    assert manifests(project, {"Makefile": text}).targets("make", "").may_have("deploy")


def test_just_recipes_are_found_from_a_subfolder(project):
    justfile = "v := 'a:b'\nalias t := test\nimport 'more.just'\n@test arg='x': build\n  echo a: b\nbuild:\n"
    targets = manifests(project, {"justfile": justfile, "more.just": "docs:\n"}).targets("just", "src")
    assert targets.names == {"t", "test", "build", "docs"}
