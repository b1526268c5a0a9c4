"""Measure how much a person gets to play: their waits for a turn, and their share of the claims.

    python -m scripts.benchmarks.waits [LEVEL ...] [--person LEVEL] [--deals N] [--seed N]

A bot that knows nothing of people plays the person's seat. "Before" has plain bots that take it
for one of their own, and "after" has the bots that the dealer seats at a real table.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from statistics import fmean, median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from voice_literature.bots.arena import Contestant, play_out
from voice_literature.bots.human_players import HumanSeats
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.cli.contestants import SubprocessContestant
from voice_literature.game.lineup import get_bot_level, store_team_levels
from voice_literature.game.runner import create_bots
from voice_literature.rules.deal import Deal
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Asked, Claimed, Seat, get_team
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import PRESETS, TABLE_SIZES, Mode

SHORT_WAIT = 12


def iter_waits(deal: Deal, seat: Seat) -> Iterator[int]:
    """Yield the number of others' asks before, between and after the turns of `seat`, while it has cards."""
    board, wait = deal.initial_board, 0
    for event in deal.events:
        wait += isinstance(event, Asked) and event.ask.by != seat and board.counts[seat] > 0
        board = board.apply_event(event)
        if wait and (board.actor == seat or board.finished):
            yield wait
            wait = 0


def compute_claim_fraction(deals: Sequence[Deal], seat: Seat) -> float:
    claimers = [e.claim.by for deal in deals for e in deal.events if isinstance(e, Claimed)]
    return claimers.count(seat) / sum(get_team(by) == get_team(seat) for by in claimers)


def play_deal(person: Contestant, opponents: Level, stage: str, seed: int, options: argparse.Namespace) -> Deal:
    match = Match.begin(PRESETS[options.rules], Mode.CLASSIC, assign_seat_names(options.players), seed)
    store_team_levels(match, opponents, options.teammates)
    bots = create_bots(match, HumanSeats(frozenset({0})))
    if stage == "before":
        bots = {seat: Bot.of(get_bot_level(match, seat)) for seat in bots}
    play_out(match.deal, [person, *bots.values()], seed)
    return match.deal


def format_statistics(deals: Sequence[Deal]) -> str:
    waits = [list(iter_waits(deal, 0)) for deal in deals]
    all_waits = [wait for item in waits for wait in item]
    scores = [deal.board.score for deal in deals]
    return (
        f"{fmean(wait <= SHORT_WAIT for wait in all_waits):.1%} of waits at most {SHORT_WAIT} asks, "
        f"longest {median(max(item, default=0) for item in waits):g} in the median deal "
        f"and {max(all_waits)} in all, {len(all_waits) / len(deals):.1f} waits a deal, "
        f"{compute_claim_fraction(deals, 0):.1%} of the team's claims, "
        f"margin {fmean(ours - theirs for ours, theirs in scores):+.2f}, "
        f"won {fmean(ours > theirs for ours, theirs in scores):.1%}, "
        f"{fmean(len(deal.events) for deal in deals):.0f} moves, "
        f"{sum(not deal.finished for deal in deals)} stalls"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opponents", nargs="*", type=Level, metavar="LEVEL")
    parser.add_argument("--teammates", type=Level, default=Level.STRONG)
    parser.add_argument("--person", default="strong", help="a level, or a program's command")
    parser.add_argument("--only", choices=("before", "after"))
    parser.add_argument("--deals", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--rules", choices=PRESETS, default="standard")
    parser.add_argument("--players", type=int, choices=TABLE_SIZES, default=6)
    options = parser.parse_args()
    is_level = options.person in tuple(Level)
    person = Bot.of(Level(options.person)) if is_level else SubprocessContestant(options.person, "it", 60)
    seeds = [options.seed * 1_000_000 + number for number in range(options.deals)]
    for opponents in options.opponents or Level:
        for stage in [options.only] if options.only else ("before", "after"):
            deals = [play_deal(person, opponents, stage, seed, options) for seed in seeds]
            print(f"{opponents} opponents, {stage}: {format_statistics(deals)}", flush=True)


if __name__ == "__main__":
    main()
