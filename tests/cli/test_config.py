"""`config` and `presets`."""

from support.scripted import clean

from planproof.settings import PARSERS, user_config_path


def test_a_setting_is_set_shown_and_unset(cli):
    assert "Nothing is set" in cli("config").out
    assert cli("config", "set", "lens", "risk", "ux").code == 0
    assert cli("config", "set", "auto_review", "never").code == 0
    assert cli("config", "get", "lens").out == "risk\nux\n"
    assert cli("config", "get", "auto-review").out == "false\n"
    assert f'lens = ["risk", "ux"]  # {user_config_path()}' in cli("config").out
    assert cli("config", "unset", "lens").out.startswith("Unset lens")
    assert (cli("config", "get", "lens").code, cli("config", "path").out) == (1, f"{user_config_path()}\n")


def test_each_setting_comes_with_its_source(project, cli):
    project.write(".planproof.toml", "rounds = 2\n")
    shown = cli("config", "--all", "--format", "json", env={"PLANPROOF_JOBS": "3"}).json["settings"]
    assert len(shown) == len(PARSERS)
    assert shown["rounds"] == {"value": 2, "source": ".planproof.toml"}
    assert shown["jobs"] == {"value": 3, "source": "PLANPROOF_JOBS"}
    assert shown["max-cost"] == {"value": None, "source": "default"}


def test_setting_what_a_stronger_source_sets_says_so(project, cli):
    project.write(".planproof.toml", "rounds = 2\n")
    assert ".planproof.toml overrides it" in cli("config", "set", "rounds", "4").err


def test_a_bad_value_is_not_saved(cli):
    assert cli("config", "set", "rounds", "many").code == 2
    assert cli("config", "set", "goal", "caf\udce9").code == 2
    assert not user_config_path().exists()


def test_a_command_in_the_repositorys_settings_is_never_run(library, project, cli):
    project.write(".planproof.toml", f"agent = '{library.agent.spec}'\n")
    ran = cli("review", library.plan)
    assert (ran.code, library.agent.requests()) == (2, [])
    assert "names a command" in ran.err


def test_presets_show_their_settings_and_calls(cli):
    presets = {preset["name"]: preset for preset in cli("presets", "--format", "json").json["presets"]}
    assert set(presets) == {"standard", "team", "converge", "adversarial", "cross", "harden"}
    text = cli("presets").out
    assert f"converge ({presets['converge']['least_calls']} to {presets['converge']['most_calls']} calls)" in text
    assert "rounds=7" in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_printed_preset_can_be_used_as_a_file(library, cli, scratch_home):
    library.agent.play(*clean())
    mine = scratch_home / "mine.toml"
    mine.write_text(cli("presets", "team").out)
    result = cli(*library.review_args("--preset", mine, "--format", "json")).json
    assert (result["preset"], len(result["lenses"])) == ("mine", 5)
