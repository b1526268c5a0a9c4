"""Measure how the bots play: each character's play style, and what they make of the house rules.

    python -m scripts.benchmarks.play_styles [NAME ...] [--deals N] [--seed N]

A name is one of the cast or of the rules `high_points`, `first`, `last` and `bluffing`.
"""

import argparse
import os
from dataclasses import replace

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from scripts.benchmarks.bots import format_standing
from voice_literature.bots.arena import ArenaSummary, Contestant, play_mirrored_deal
from voice_literature.bots.characters import CHARACTERS, DEFAULT_PLAY_STYLE, BotCharacter, PlayStyle
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.rules.moves import Claim, Move
from voice_literature.rules.ruleset import STANDARD, Rules
from voice_literature.rules.view import View

HOUSE_RULES = {
    "high_points": Rules(high_points=2),
    "first": Rules(bonus="first"),
    "last": Rules(bonus="last"),
    "bluffing": Rules(bluffing=True),
}
CHARACTERS_BY_NAME = {character.name.lower(): character for character in CHARACTERS}


class RuleUnawareBot:
    """The baseline: the same bot, but it never bluffs and values every half-suit at one point."""

    def __init__(self, bot: Bot) -> None:
        self._bot = replace(bot, play_style=PlayStyle(bluff_rate=0))

    def choose(self, view: View, seed: int) -> Move:
        return self._bot.choose(self._apply_standard_scoring(view), seed)

    def volunteer(self, view: View, seed: int) -> Claim | None:
        return self._bot.volunteer(self._apply_standard_scoring(view), seed)

    @staticmethod
    def _apply_standard_scoring(view: View) -> View:
        rules = replace(view.rules, high_points=1, bonus="none")
        return replace(view, board=replace(view.board, rules=rules))


def run_matchup(first: Contestant, second: Contestant, rules: Rules, options: argparse.Namespace) -> ArenaSummary:
    numbers = range(options.deals)
    return ArenaSummary.from_results([play_mirrored_deal(first, second, rules, 6, options.seed, n) for n in numbers])


def format_comparison(standing: ArenaSummary) -> str:
    """Format each statistic of the first side, with the second side's in parentheses."""

    def format_percent(name: str, totals: tuple[int, ...]) -> str:
        ours, theirs = (
            100 * getattr(play_statistics, name) / total
            for play_statistics, total in zip(standing.conduct, totals, strict=True)
        )
        return f"{name.replace('_', ' ')} {ours:.1f}% ({theirs:.1f}%)"

    asks = tuple(play_statistics.asks for play_statistics in standing.conduct)
    of_asks = ("switches", "asked_back", "overlooked_low", "overlooked_high", "bluffs")
    statistics_row = [format_percent("unproved_claims", standing.claims), *(format_percent(n, asks) for n in of_asks)]
    return f"margin {standing.margin:+.2f}, {', '.join(statistics_row)}"


def measure_character(character: BotCharacter, options: argparse.Namespace) -> str:
    """Compare `character` with a default bot of its level, allowing bluffs if it is a bluffer."""
    name, level = character.name, character.level
    rules = HOUSE_RULES["bluffing"] if character.play_style.bluff_rate > DEFAULT_PLAY_STYLE.bluff_rate else STANDARD
    standing = run_matchup(Bot.from_name(name, level), Bot.of(level), rules, options)
    return f"{name} ({level}): {format_comparison(standing)}"


def measure_rule(name: str, options: argparse.Namespace) -> str:
    bot = Bot.of(options.level)
    return f"{name}: {format_standing(run_matchup(bot, RuleUnawareBot(bot), HOUSE_RULES[name], options))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", type=str.lower, metavar="NAME")
    parser.add_argument("--level", type=Level, default=Level.STRONG, help="for the house rules")
    parser.add_argument("--deals", type=int, default=50)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    if unknown := set(options.names) - {*CHARACTERS_BY_NAME, *HOUSE_RULES}:
        parser.error(f"there is no bot or rule called {min(unknown)}")
    for name in options.names or (*CHARACTERS_BY_NAME, *HOUSE_RULES):
        character = CHARACTERS_BY_NAME.get(name)
        print(measure_character(character, options) if character else measure_rule(name, options), flush=True)


if __name__ == "__main__":
    main()
