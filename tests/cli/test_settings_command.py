import pytest

from voice_literature.cli.main import main
from voice_literature.rules.ruleset import CANADIAN
from voice_literature.settings.schema import Settings
from voice_literature.storage.settings_file import SettingsFile


@pytest.fixture
def run_settings(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))

    def run(*words):
        status = main(["settings", *words])
        return (status, *capsys.readouterr())

    return run


def test_the_list_is_one_short_line_a_setting_with_no_symbols(run_settings):
    status, listing, errors = run_settings()
    assert (status, errors) == (0, "")
    assert {"Rate: 190", "Mono: off", "Claim when: own-turn", "Names: not set"} <= set(listing.splitlines())
    assert not set(listing) & set("_=[]()'\"")


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("rate 250", "Rate: 250"),
        ("Voice Volume 50", "Voice volume: 50"),
        ("voice Hazel Desktop", "Voice: Hazel Desktop"),
        ("claim-when any time", "Claim when: any-time"),
        ("names Ann, Bob", "Names: Ann, Bob"),
    ],
)
def test_a_change_is_read_back_and_remembered(run_settings, words, answer):
    assert run_settings("set", *words.split()) == (0, f"{answer}\n", "")
    assert answer in run_settings()[1].splitlines()


def test_get_gives_the_value_and_then_what_it_means(run_settings):
    value, meaning = run_settings("get", "rate")[1].splitlines()
    assert value == "Rate: 190"
    assert "words a minute" in meaning


def test_a_preset_sets_every_house_rule(run_settings):
    run_settings("set", "bluffing", "on")
    run_settings("set", "rules", "canadian")
    assert SettingsFile().load_settings()[0].rules == CANADIAN


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("set rate 9000", "Rate must be a number from 80 to 700"),
        ("set rat 200", "Did you mean rate?"),
        ("set rate", "Give a value"),
        ("get", "Name a setting"),
        ("shuffle", "list, get, set, reset or path"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(run_settings, words, cause):
    status, printed, errors = run_settings(*words.split())
    assert (status, printed) == (1, "")
    assert cause in errors
    assert not SettingsFile().path.exists()


def test_reset_restores_one_setting_or_all(run_settings):
    run_settings("set", "rate", "250")
    run_settings("set", "mono", "on")
    run_settings("reset", "rate")
    assert SettingsFile().load_settings()[0] == Settings(mono=True)
    run_settings("reset")
    assert SettingsFile().load_settings()[0] == Settings()


def test_path_names_a_file_that_is_ready_to_edit(run_settings, tmp_path):
    assert run_settings("path")[1].strip() == str(tmp_path / "settings.toml")
    assert "rate = 190" in (tmp_path / "settings.toml").read_text()


def test_a_bad_line_is_pointed_out_until_it_is_corrected(run_settings, tmp_path):
    (tmp_path / "settings.toml").write_text("rate = fast\n")
    assert "line 1" in run_settings("get", "gap")[2]
    assert run_settings("set", "rate", "300") == (0, "Rate: 300\n", "")
