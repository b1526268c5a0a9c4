"""Lenient parsing and comment-preserving writes of the settings file."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import MessageStyle
from voice_literature.rules.ruleset import CANADIAN
from voice_literature.settings.schema import Settings
from voice_literature.storage.settings_file import ALL_NAMES, MAX_BYTES, SettingsFile

DEFAULTS = Settings()
FAST = Settings(rate=300)


@pytest.fixture
def file(tmp_path):
    return SettingsFile(tmp_path / "settings.toml")


def load_text(file, text, encoding="utf-8"):
    file.path.write_bytes(text.encode(encoding))
    loaded, problems = file.load_settings()
    return loaded, [problem.full for problem in problems]


def read_file_text(file):
    return file.path.read_text(encoding="utf-8")


def test_with_no_file_and_no_change_nothing_is_written(file):
    assert file.load_settings() == (DEFAULTS, [])
    file.save_changes(FAST, FAST)
    assert not file.path.exists()


def test_every_kind_of_value_is_remembered_at_restart(file):
    expected = DEFAULTS
    changes = {"rate": 450, "gap": 2.5, "style": "brief", "mono": "on", "names": "Zoë, O'Neil"}
    changes |= {"microphone": 'USB "#2" \\', "rules": "canadian", "target_score": 20}
    for name, value in changes.items():
        old, expected = expected, expected.apply_change(name, value)
        file.save_changes(old, expected)
    assert SettingsFile(file.path).load_settings() == (expected, [])


def test_a_new_file_is_versioned_toml_with_a_comment_above_every_setting(file):
    file.save_changes(DEFAULTS, FAST)
    stored, lines = tomllib.loads(read_file_text(file)), read_file_text(file).splitlines()
    assert (stored["version"], stored["rate"], stored["rules"]["deck"]) == (1, 300, "no-eights")
    for name in ALL_NAMES:
        index = next(at for at, line in enumerate(lines) if line.startswith(f"{name} = "))
        assert lines[index - 1].startswith("# ")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("case", [str.upper, str.title, str.lower])
def test_a_file_works_however_it_was_typed_and_saved(file, encoding, ending, case):
    lines = ["rate = 300", 'style = "brief"', "mono = true", "[rules]", 'claim_when = "team-turn"']
    expected = Settings(rate=300, style=MessageStyle.BRIEF, mono=True).apply_change("claim_when", "team-turn")
    assert load_text(file, case(ending.join(lines)), encoding) == (expected, [])
    file.save_changes(expected, expected.apply_change("rate", 200).apply_change("claim_when", "any-time"))
    assert file.load_settings() == (expected.apply_change("rate", 200).apply_change("claim_when", "any-time"), [])


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("style = brief # short", "style", MessageStyle.BRIEF),
        ("style = \N{LEFT DOUBLE QUOTATION MARK}brief\N{RIGHT DOUBLE QUOTATION MARK}", "style", "brief"),
        ("Voice Volume: 50", "voice_volume", 50),
        ("gap = 2,5", "gap", 2.5),
        ("names = Ann, Bob", "names", ("Ann", "Bob")),
        ('names = [\n  "Ann", # first\n  "Bob",\n]', "names", ("Ann", "Bob")),
        ("[rules]\nrate = 300", "rate", 300),
        ("rules.bluffing = true", "bluffing", True),
        ("rules = { bluffing = true }", "bluffing", True),
        ('rules = "canadian"', "rules", CANADIAN),
    ],
)
def test_an_unambiguous_nonstandard_line_is_accepted_and_can_be_rewritten(file, line, name, value):
    loaded, problems = load_text(file, line)
    assert (loaded.get(name), problems) == (value, [])
    file.save_changes(loaded, DEFAULTS)
    assert file.load_settings() == (DEFAULTS, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rate = 9000", "rate must be a number from 80 to 700"),
        ("rate = fast", "rate must be a number"),
        ("rate = nan", "rate must be a number"),
        ("rate =", "the value of rate is missing"),
        ('voice = "Hazel', "stray quote"),
        ('names = ["Ann", "Bob"', "stray quote or bracket"),
        ('names = ["Ann", "ann"]', "two players are called"),
        pytest.param("names = " + "[" * 5000, "stray quote or bracket", id="nested"),
        ("colour = 3", "there is no setting called colour"),
        ("faster please", "a name, an equals sign and a value"),
        ("deck = 52", "deck must be no-eights, no-sevens, no-twos, jokers or sevens-and-jokers"),
    ],
)
def test_an_invalid_value_reports_its_line_and_affects_no_other(file, line, cause):
    text = f"gap = 3\n{line}\nmono = true\n"
    loaded, (problem,) = load_text(file, text)
    assert loaded == Settings(gap=3, mono=True)
    assert "line 2" in problem
    assert cause in problem
    assert read_file_text(file) == text


def test_saving_keeps_comments_bad_lines_and_changes_made_elsewhere(file):
    load_text(file, "# Mine.\nRATE   = 250  # evenings\ngap = soon\nmono = true\n")
    file.save_changes(DEFAULTS, FAST)
    assert read_file_text(file) == "# Mine.\nRATE   = 300  # evenings\ngap = soon\nmono = true\n"


def test_a_bad_line_becomes_a_comment_when_its_own_setting_is_changed(file):
    load_text(file, "rate = fast\n")
    file.save_changes(DEFAULTS, FAST)
    assert read_file_text(file) == "# rate = fast\nrate = 300\n"


def test_a_missing_setting_is_added_to_its_own_table(file):
    load_text(file, "mono = true\n\n# Ours.\n[rules]\nbonus = 'last'\n")
    file.save_changes(DEFAULTS, FAST.apply_change("bluffing", True))
    assert tomllib.loads(read_file_text(file)) == {
        "mono": True,
        "rate": 300,
        "rules": {"bonus": "last", "bluffing": True},
    }
    assert "# Ours.\n[rules]" in read_file_text(file)


def test_a_setting_given_twice_is_pointed_out(file):
    loaded, (problem,) = load_text(file, "rate = 100\nrate = 300\n")
    assert loaded == FAST
    assert "already set on line 1" in problem


def test_a_file_from_a_newer_game_is_used_and_left_whole(file):
    text = "version = 7\nrate = 250\ncolour = 3\n\n[music]\nrate = 44100\n"
    assert load_text(file, text) == (Settings(rate=250), [])
    file.save_changes(DEFAULTS, FAST)
    assert read_file_text(file) == text.replace("250", "300")


def test_a_file_full_of_mistakes_is_summed_up(file):
    _, problems = load_text(file, "what\n" * 100)
    assert len(problems) == 6
    assert "95 more" in problems[-1]


@pytest.mark.parametrize("data", [b"rate = \xff\xff", b"#" * (MAX_BYTES + 1)], ids=["bytes", "big"])
def test_an_unreadable_file_gives_the_defaults_and_is_never_overwritten(file, data):
    file.path.write_bytes(data)
    loaded, (problem,) = file.load_settings()
    assert loaded == DEFAULTS
    assert "can't be read" in problem.full
    with pytest.raises(PlayerError, match="not saved"):
        file.save_changes(DEFAULTS, FAST)
    assert file.path.read_bytes() == data


def test_an_unwritable_path_raises_a_player_error(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(PlayerError, match="not saved"):
        SettingsFile(tmp_path / "home" / "settings.toml").save_changes(DEFAULTS, FAST)


PIECES = ["rate", "rules", "names", " = ", "300", "[", "]", '"', "'''", "{", "}", ".", "#", "\n"]


@settings(max_examples=150)
@given(text=st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_whatever_the_file_holds_a_change_is_remembered(tmp_path_factory, text):
    file = SettingsFile(tmp_path_factory.getbasetemp() / "any.toml")
    old, _ = load_text(file, text)
    file.save_changes(old, old.apply_change("rate", 222))
    assert file.load_settings()[0].rate == 222
