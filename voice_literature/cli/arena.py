"""`voice-literature arena`: mirrored deals between levels, named bots or outside programs."""

import argparse
import atexit
import json
import sys
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any

from voice_literature.bots.arena import ArenaSummary, Contestant, MirroredResults, play_mirrored_deal
from voice_literature.bots.characters import find_character
from voice_literature.bots.levels import Level
from voice_literature.bots.play_statistics import PlayStatistics
from voice_literature.cli.contestants import MoveTiming, SeatProtocolError, SubprocessContestant, TimedContestant
from voice_literature.cli.parsing import make_integer_parser
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.club.bot_pool import create_process_pool
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, select_plural_key
from voice_literature.rules.ruleset import PRESETS, RULE_CHOICES, TABLE_SIZES, Rules
from voice_literature.settings.schema import Settings, parse_setting_name

MAX_DEALS = 100_000
MAX_JOBS = 61  # The limit of `ProcessPoolExecutor` on Windows.
MIN_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS = 0.1, 3600
PROGRESS_SECONDS = 10


@dataclass(frozen=True, slots=True)
class ArenaConfig:
    sides: tuple[str, str]
    """Each is a level, a bot name with an optional `=LEVEL`, or a command line."""
    rules: Rules
    players: int
    seed: int
    timeout_seconds: float

    def get_level(self, side: int) -> Level | None:
        """Return the bot level of `side`, or None for an external program."""
        level_name = self.sides[side].lower()
        name, equals, level_override = level_name.partition("=")
        if character := find_character(name):
            level_name = level_override if equals else character.level
        return Level(level_name.strip()) if level_name.strip() in tuple(Level) else None

    def get_name(self, side: int) -> str:
        if (level := self.get_level(side)) is None:
            return format_phrase(("arena.first", "arena.second")[side]).full
        character = find_character(self.sides[side].partition("=")[0])
        return character.name if character else level


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_option(name: str, **options: Any) -> None:
        parser.add_argument(name, help=format_phrase(f"arena.help.{name.lstrip('-')}").full, **options)

    add_option("first", metavar="A")
    add_option("second", metavar="B")
    add_option("--deals", type=make_integer_parser(1, MAX_DEALS), default=100, metavar="N")
    add_option("--seed", type=int, default=0, metavar="N")
    add_option("--rules", type=str.lower, choices=PRESETS, default="standard", metavar="NAME")
    add_option("--rule", action="append", default=[], metavar="CHANGE")
    add_option("--players", type=int, choices=TABLE_SIZES, default=6, metavar="N")
    add_option("--jobs", type=make_integer_parser(1, MAX_JOBS), metavar="N")
    add_option("--timeout", type=_parse_timeout, default=10.0, metavar="SECONDS")
    add_option("--json", action="store_true")


def run(arguments: argparse.Namespace) -> int:
    rules = _parse_rules(arguments.rules, arguments.rule)
    sides = (arguments.first, arguments.second)
    config = ArenaConfig(sides, rules, arguments.players, arguments.seed, arguments.timeout)
    pairs: list[MirroredResults] = []
    timings = (MoveTiming(), MoveTiming())
    last_report_time = time.monotonic()
    for pair, first, second in _run_pairs_in_pool(config, arguments.deals, arguments.jobs):
        pairs.append(pair)
        timings = (timings[0] + first, timings[1] + second)
        if time.monotonic() - last_report_time >= PROGRESS_SECONDS and len(pairs) < arguments.deals:
            last_report_time = time.monotonic()
            progress = format_sentence("arena.progress", done=len(pairs), deals=arguments.deals)
            print(progress.full, file=sys.stderr, flush=True)
    results = ArenaSummary.from_results(pairs)
    if arguments.json:
        times = {
            "mean_ms": [round(timing.mean * 1000, 2) for timing in timings],
            "worst_ms": [round(timing.maximum * 1000, 2) for timing in timings],
        }
        print(json.dumps({"contestants": sides, **asdict(results), **times}))
    else:
        print("\n".join(line.full for line in _format_report(config, results, timings)))
    return 0


def _parse_timeout(text: str) -> float:
    with suppress(ValueError):
        if MIN_TIMEOUT_SECONDS <= (seconds := float(text)) <= MAX_TIMEOUT_SECONDS:
            return seconds
    cause = format_phrase("arena.bad_number", low=MIN_TIMEOUT_SECONDS, high=MAX_TIMEOUT_SECONDS)
    raise argparse.ArgumentTypeError(cause.full)


def _parse_rules(preset: str, changes: list[str]) -> Rules:
    settings = Settings().apply_change("rules", preset)
    try:
        for name, equals, value in (change.partition("=") for change in changes):
            if not equals or parse_setting_name(name) not in RULE_CHOICES:
                raise PlayerError(format_phrase("arena.not_a_rule").full)
            settings = settings.apply_change(parse_setting_name(name), value)
    except PlayerError as cause:
        raise PlayerError(format_sentence("arena.bad_rule", cause=cause).full) from None
    return settings.rules


def _run_pairs_in_pool(
    config: ArenaConfig, deals: int, jobs: int | None
) -> Iterator[tuple[MirroredResults, MoveTiming, MoveTiming]]:
    pool = create_process_pool(jobs)
    try:
        yield from pool.map(partial(_run_pair, config), range(deals))
    except BrokenExecutor:
        raise PlayerError(format_sentence("arena.lost_worker").full) from None
    finally:
        pool.shutdown(cancel_futures=True)


_worker_errors: list[PlayerError] = []
"""The error that stopped this worker, so that queued deals fail without another timeout."""


def _run_pair(config: ArenaConfig, deal_index: int) -> tuple[MirroredResults, MoveTiming, MoveTiming]:
    if not _worker_errors:
        first, second = (TimedContestant(_get_contestant(config, side)) for side in (0, 1))
        try:
            pair = play_mirrored_deal(first, second, config.rules, config.players, config.seed, deal_index)
            return pair, first.timing, second.timing
        except SeatProtocolError as error:
            message = format_sentence(
                "arena.fault", name=error.name, fault=error.violation, move=error.move, deal=deal_index + 1
            )
            _worker_errors.append(PlayerError(message.full))
    raise _worker_errors[0]


@cache
def _get_contestant(config: ArenaConfig, side: int) -> Contestant:
    """Create the contestant for `side`, cached so that a worker reuses its subprocess across deals."""
    from voice_literature.bots.policy import Bot

    if level := config.get_level(side):
        return Bot.from_name(config.get_name(side), level)
    program = SubprocessContestant(config.sides[side], config.get_name(side), config.timeout_seconds)
    atexit.register(program.close)
    return program


def _format_report(
    config: ArenaConfig, results: ArenaSummary, timings: tuple[MoveTiming, MoveTiming]
) -> Iterator[Message]:
    deals = format_phrase(select_plural_key("arena.deals", results.deals), number=results.deals)
    yield format_sentence("arena.title", first=config.get_name(0), second=config.get_name(1), deals=deals)
    percent = 100 * results.wins / results.games
    yield format_sentence("arena.outcomes", percent=percent, **asdict(results))
    yield format_sentence("arena.margin", margin=_format_signed(results.margin))
    if results.interval:
        low, high = map(_format_signed, results.interval)
        yield format_sentence("arena.interval", low=low, high=high)
    for side, timing in enumerate(timings):
        yield format_sentence(
            "arena.side",
            name=config.get_name(side),
            wrong=results.wrong_claims[side],
            claims=results.claims[side],
            mean=timing.mean * 1000,
            worst=timing.maximum * 1000,
        )
    yield format_sentence("arena.length", moves=results.moves, stalls=results.stalls)
    for side, statistics in enumerate(results.conduct):
        yield from _format_play_statistics(config.get_name(side), statistics, results.claims[side])


def _format_play_statistics(name: str, statistics: PlayStatistics, claims: int) -> Iterator[Message]:
    rates = {key: 100 * count / max(statistics.asks, 1) for key, count in asdict(statistics).items()}
    yield format_sentence("arena.unproved", name=name, unproved=statistics.unproved_claims, claims=claims)
    yield format_sentence("arena.asking", **rates)
    yield format_sentence("arena.overlooking", **rates)


def _format_signed(number: float) -> Message:
    return format_phrase("arena.minus" if number < 0 else "arena.plus", number=abs(number))
