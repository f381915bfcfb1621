import subprocess
import sys
import tomllib

import pytest

from planproof.errors import PlanproofError
from planproof.settings import (
    load_settings,
    refuse_untrusted,
    set_user_setting,
    unset_user_setting,
    user_config_path,
)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "repo").mkdir()
    return tmp_path / "repo"


def in_repository(root, text):
    (root / ".planproof.toml").write_text(text)


def in_user_file(text):
    user_config_path().parent.mkdir(parents=True, exist_ok=True)
    user_config_path().write_text(text)


def test_each_source_beats_the_next(root, monkeypatch):
    in_user_file("rounds = 1\nreviewers = 1\njobs = 1\nplanners = 1\n")
    in_repository(root, "rounds = 2\nreviewers = 2\njobs = 2\n")
    monkeypatch.setenv("PLANPROOF_ROUNDS", "3")
    monkeypatch.setenv("PLANPROOF_REVIEWERS", "3")
    settings = load_settings(root, {"rounds": 4, "jobs": None, "lens": ()})
    assert {key: (value, settings.source(key)) for key, value in settings.values.items()} == {
        "rounds": (4, "--rounds"),
        "reviewers": (3, "PLANPROOF_REVIEWERS"),
        "jobs": (2, ".planproof.toml"),
        "planners": (1, str(user_config_path())),
    }
    assert [key for key in settings.values if settings.from_repository(key)] == ["jobs"]
    assert (settings.get("goal", "none"), settings.source("goal")) == ("none", "default")


def test_a_false_flag_is_given(root):
    in_user_file("write = true\nmax-growth = 80\n")
    assert load_settings(root, {"write": False, "max_growth": 0}).values == {"write": False, "max_growth": 0}


def test_one_agent_for_every_role_hides_a_weaker_choice_for_one(root):
    in_user_file('review-with = "codex"\nplan-with = "gemini"\n')
    assert load_settings(root, {"agent": "claude"}).values == {"agent": "claude"}
    both = load_settings(root, {"agent": "claude", "review_with": ["host"]})
    assert both.values == {"agent": "claude", "review_with": ["host"]}


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("MAX_GROWTH", "25%", {"max_growth": 25}),
        ("MAX_COST", "$1.50", {"max_cost": 1.5}),
        ("WRITE", "off", {"write": False}),
        ("NO_CLARIFY", "1", {"clarify": False}),
        ("LENS", "risk, ux", {"lens": ["risk", "ux"]}),
        ("REQUIRE", "no queue, no cache", {"require": ["no queue, no cache"]}),
        ("ALLOW_RUN", '["pytest *", "make"]', {"allow_run": ["pytest *", "make"]}),
        ("ROUNDS", "", {}),
        ("ACTIVE", "1", {}),
        ("BASE_URL", "elsewhere", {}),
    ],
)
def test_the_environment(root, monkeypatch, name, text, values):
    monkeypatch.setenv(f"PLANPROOF_{name}", text)
    assert load_settings(root).values == values


def test_a_mistyped_variable_is_named(root, monkeypatch):
    monkeypatch.setenv("PLANPROOF_MAX_COSTS", "1")
    with pytest.raises(PlanproofError, match=r"Did you mean PLANPROOF_MAX_COST\?"):
        load_settings(root)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("round = 2", "Did you mean rounds?"),
        ("zzz = 2", "unknown setting 'zzz' in .planproof.toml"),
        ('format = "json"', "Pass it as --format"),
        ("rounds = 0", "whole number from 1"),
        ("rounds = true", "whole number from 1"),
        ("rounds = 2.5", "whole number from 1"),
        ("timeout = nan", "seconds above 0"),
        ("timeout = inf", "seconds above 0"),
        ("max-growth = -1", "percentage"),
        ('mode = "poem"', "one of plan, code, code-vs-plan"),
        ('strict = "maybe"', "true or false"),
        ("ignore = [1]", "list of texts"),
        ('dir = "~no-such-user/plans"', "known user's home"),
        ("goal = 3", "some text"),
        ('[agent]\nname = "claude"', "some text"),
        ("rounds = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_names_its_file_and_the_remedy(root, text, said):
    in_repository(root, text)
    with pytest.raises(PlanproofError) as error:
        load_settings(root)
    assert said in str(error.value)
    assert ".planproof.toml" in str(error.value)


UNTRUSTED = [
    'agent = "cmd:./x"',
    'plan-with = " cmd:./x"',
    'review_with = ["claude", "cmd:./x"]',
    'agent = "api:http://example.invalid/v1:model"',
    'test-cmd = "make"',
    'state-dir = "runs"',
    'out = "plan.md"',
    'dir = "../plans"',
    'dir = "/plans"',
    'dir = "~/plans"',
    'dir = ".git/hooks"',
    'plan = "docs/../../plan.md"',
    'preset = "/presets/mine.toml"',
    'allow-run = ["pytest *"]',
    "allow-web = true",
    'mcp-config = "mcp.json"',
    "fix = true",
    'write = "yes"',
    "no-write = false",
    "auto-review = true",
    "respawn = true",
]


@pytest.mark.parametrize("text", UNTRUSTED)
def test_only_the_user_may_choose(root, text):
    in_user_file(text)
    assert load_settings(root).values
    in_repository(root, text)
    with pytest.raises(PlanproofError, match="a repository may not"):
        load_settings(root)
    with pytest.raises(PlanproofError, match=r"in mine\.toml"):
        refuse_untrusted(tomllib.loads(text), "mine.toml")


def test_a_repository_may_narrow(root):
    in_repository(root, 'write = false\nallow-run = []\nagent = "claude:opus"\ndir = "docs/plans"\npreset = "converge"')
    assert len(load_settings(root).values) == 5


def test_a_repository_can_lower_a_budget_but_not_raise_it(root):
    in_user_file("max-cost = 2\nmax-calls = 10\n")
    in_repository(root, "max-cost = 200\nmax-calls = 5\n")
    assert load_settings(root).values == {"max_cost": 2, "max_calls": 5}


def test_links_out_of_the_repository_are_refused(root, tmp_path):
    (root / "plans").symlink_to(tmp_path)
    in_repository(root, 'dir = "plans"')
    with pytest.raises(PlanproofError, match="outside the repository"):
        load_settings(root)
    (root / ".planproof.toml").rename(tmp_path / "other.toml")
    (root / ".planproof.toml").symlink_to(tmp_path / "other.toml")
    with pytest.raises(PlanproofError, match="link that leaves"):
        load_settings(root)


def test_changing_the_users_file_keeps_the_rest_of_it():
    in_user_file('# mine\nlens = [\n  "risk",\n  "ux",\n]\nno-clarify = true\n\nrounds = 2  # enough')
    set_user_setting("lens", ["combined"])
    set_user_setting("clarify", "yes")
    set_user_setting("auto_review", True)
    expected = '# mine\nlens = ["combined"]\nclarify = true\n\nrounds = 2  # enough\n'
    assert user_config_path().read_text() == expected + "auto-review = true\n"
    unset_user_setting("auto-review")
    assert user_config_path().read_text() == expected


def test_any_text_survives_the_users_file():
    goal = 'a "quoted" \\ line\nand 中文 😀 \x7f\x1b'
    set_user_setting("goal", goal)
    assert load_settings(None).get("goal") == goal


def test_a_typo_in_the_users_file_can_be_unset():
    in_user_file("round = 2\n")
    unset_user_setting("round")
    assert load_settings(None).values == {}


def test_a_broken_user_file_is_not_overwritten():
    in_user_file("rounds = = 2")
    with pytest.raises(PlanproofError, match="not valid TOML"):
        set_user_setting("jobs", 2)
    assert user_config_path().read_text() == "rounds = = 2"


def test_the_users_file_follows_xdg(monkeypatch, tmp_path, scratch_home):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert user_config_path() == tmp_path / "planproof/config.toml"
    monkeypatch.setenv("XDG_CONFIG_HOME", "relative")
    assert user_config_path() == scratch_home / ".config/planproof/config.toml"


def test_it_needs_only_the_standard_library():
    code = "import sys; old = set(sys.modules); import planproof.settings; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"planproof"}
