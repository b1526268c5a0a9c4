"""The documentation's references exist, and it lists every command and setting."""

import re
from pathlib import Path

import pytest

from voice_literature.cli.main import COMMANDS
from voice_literature.nlg.messages import format_phrase
from voice_literature.rules.ruleset import RULE_NAMES
from voice_literature.settings.schema import SETTING_NAMES

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def read_page(page):
    return (ROOT / page).read_text("utf-8")


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)$", read_page(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_page_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", ["docs/architecture.md", "docs/internals.md"])
def test_every_file_that_a_contributor_is_sent_to_exists(page):
    paths = re.findall(r"`(\w+/[\w/.-]+)`", read_page(page))
    directories = ROOT, ROOT / "voice_literature"
    assert paths
    assert [path for path in paths if not any((directory / path).exists() for directory in directories)] == []


def test_every_command_is_listed():
    listed = re.findall(r"^\| `voice-literature (\w+)`", read_page("docs/guide/commands.md"), re.M)
    assert sorted(listed) == sorted(COMMANDS)


def test_every_setting_is_listed_with_the_meaning_that_the_game_gives():
    rows = re.findall(r"^\| `(\w+)` \| .+ \| (.+) \|$", read_page("docs/guide/settings.md"), re.M)
    assert dict(rows) == {name: format_phrase(f"options.about.{name}").full for name in SETTING_NAMES}


def test_every_house_rule_is_listed():
    page = read_page("docs/guide/rules.md")
    assert [name for name in RULE_NAMES if name not in page.replace("-", "_")] == []
