"""Measure the bots: strength, the ladder of levels, stalls and speed.

    python -m scripts.benchmarks.bots [PART ...] [--deals N] [--seed N] [--players N] [--deck NAME]
        [--yardstick COMMAND] [--with-humans]

Everything runs on one core, and times are processor time.
"""

import argparse
import json
import os
import time
from collections import Counter
from collections.abc import Container, Iterator
from itertools import pairwise
from random import Random
from statistics import fmean

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from voice_literature.bots.arena import ArenaGameResult, ArenaSummary, Contestant, play_mirrored_deal, play_out
from voice_literature.bots.belief_propagation import LayoutBatch, estimate_probabilities
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.bitsets import HALF_SUIT_MASKS, HALF_SUIT_SIZE
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.human_players import HumanSeats
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.cli.contestants import SubprocessContestant
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import legal_asks
from voice_literature.rules.moves import Ask, Asked, Claim, Move, Seat, get_move
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.notation import parse_view, serialize_move, serialize_view
from voice_literature.rules.ruleset import RULE_CHOICES, STANDARD, TABLE_SIZES
from voice_literature.rules.view import View

GREEDY_BOT = Bot()
"""The baseline: perfect memory, exact deduction, and the most probable ask."""
EXPERT_WITH_HUMANS = Bot.from_name("", Level.EXPERT, HumanSeats(frozenset({0}), first_refusal=False))
"""The expert as it plays at a table with a human, without leaving claims to them."""


class HeldOutOpponent:
    """An opponent that the expert was not tuned against, with a different scoring function."""

    def choose(self, view: View, seed: int) -> Move:
        board, seat = view.board, view.seat
        constraints = PublicConstraints(view.rules, len(board.counts), view.events)
        beliefs = CardBeliefs.from_view(view, constraints)
        asks = [ask for ask in legal_asks(seat, board, view.hand) if ask.of in beliefs.get_possible_holders(ask.card)]
        if not asks or beliefs.list_certain_claims(seat):
            return GREEDY_BOT.choose(view, seed)
        spread = LayoutBatch.from_layouts([beliefs.layout], len(view.rules.deck.half_suits))
        probabilities = (spread.held + estimate_probabilities(spread)).reshape(len(board.counts), -1)
        ours = probabilities[seat % 2 :: 2].sum(0).reshape(-1, HALF_SUIT_SIZE).mean(1).tolist()
        exposed = sum(constraints.revealed[seat % 2 :: 2])
        danger = [
            sum((exposed & half).bit_count() for half in HALF_SUIT_MASKS if half & (shown | owes))
            for shown, owes in zip(constraints.revealed, constraints.required, strict=True)
        ]

        def score_ask(ask: Ask) -> float:
            number = constraints.card_indices[ask.card]
            probability, half = float(probabilities[ask.of, number]), number // HALF_SUIT_SIZE
            is_unasked = not any(asked_mask & HALF_SUIT_MASKS[half] for asked_mask in constraints.requested)
            return probability + 0.8 * ours[half] ** 2 - 0.25 * is_unasked - 0.1 * (1 - probability) * danger[ask.of]

        Random(f"{seed} {len(view.events)}").shuffle(asks)
        return max(asks, key=score_ask)

    def volunteer(self, view: View, seed: int) -> Claim | None:
        return GREEDY_BOT.volunteer(view, seed)


class TimedBot:
    """A bot timed over a full seat protocol round: decode, choose and encode."""

    def __init__(self, level: Level) -> None:
        self.bot = Bot.of(level)
        self.volunteer = self.bot.volunteer
        self.times: list[float] = []

    def choose(self, view: View, seed: int) -> Move:
        line = json.dumps(serialize_view(view, assign_seat_names(len(view.board.counts))))
        start = time.process_time()
        move = self.bot.choose(parse_view(json.loads(line)), seed)
        json.dumps(serialize_move(move))
        self.times.append(time.process_time() - start)
        return move


def format_standing(standing: ArenaSummary) -> str:
    low, high = standing.interval or (standing.margin, standing.margin)
    return (
        f"margin {standing.margin:+.2f} ({low:+.2f} to {high:+.2f}), "
        f"won {standing.wins / standing.games:.1%} of {standing.games} games "
        f"and {standing.wins / max(standing.wins + standing.losses, 1):.1%} of those decided, "
        f"wrong claims {standing.wrong_claims[0] / max(standing.claims[0], 1):.1%}, "
        f"{standing.moves:.0f} moves, {standing.stalls} stalls"
    )


def run_matchup(first: Contestant, second: Contestant, options: argparse.Namespace) -> str:
    pairs = [
        play_mirrored_deal(
            first, second, STANDARD.apply_changes({"deck": options.deck}), options.players, options.seed, number
        )
        for number in range(options.deals)
    ]
    return format_standing(ArenaSummary.from_results(pairs))


def create_expert(options: argparse.Namespace) -> Bot:
    return EXPERT_WITH_HUMANS if options.with_humans else Bot.of(Level.EXPERT)


def create_baseline(options: argparse.Namespace) -> tuple[str, Contestant]:
    if options.yardstick:
        return "the yardstick", SubprocessContestant(options.yardstick, "the yardstick", timeout_seconds=60)
    return "the likeliest ask", GREEDY_BOT


def measure_strength(options: argparse.Namespace) -> Iterator[str]:
    name, other = create_baseline(options)
    yield f"expert against {name}: {run_matchup(create_expert(options), other, options)}"


def measure_held_out_opponent(options: argparse.Namespace) -> Iterator[str]:
    name, other = create_baseline(options)
    yield f"the stranger against {name}: {run_matchup(HeldOutOpponent(), other, options)}"
    yield f"expert against the stranger: {run_matchup(create_expert(options), HeldOutOpponent(), options)}"


def measure_level_gaps(options: argparse.Namespace) -> Iterator[str]:
    for lower, higher in pairwise(Level):
        yield f"{higher} against {lower}: {run_matchup(Bot.of(higher), Bot.of(lower), options)}"


def measure_stalls(options: argparse.Namespace) -> Iterator[str]:
    """Each deal has its own rules, table size and pair of levels."""
    random, games = Random(options.seed), []
    for number in range(options.deals):
        rules = STANDARD.apply_changes({name: random.choice(item) for name, item in RULE_CHOICES.items()})
        players = random.choice(TABLE_SIZES)
        deal = Deal.shuffled(rules, players, random)
        levels = random.choices(list(Level), k=2)
        play_out(deal, [Bot.of(level) for level in levels] * (players // 2), number)
        games.append(ArenaGameResult.from_deal(deal, 0))
    moves = [game.moves for game in games]
    yield (
        f"mixed rules: {sum(game.stalled for game in games)} of {len(games)} deals stalled, "
        f"{fmean(moves):.0f} moves on average and {max(moves)} at most"
    )


def count_public_misses(deal: Deal, seats: Container[Seat]) -> Counter[str]:
    """Count the asks of `seats`, those that a spectator could prove would miss, and the repeated misses among them.

    A repeat is avoidable if the seat had a legal ask that it had not made before.
    """
    replay, counts = Deal(deal.board.rules, deal.dealt, deal.initial_board.turn), Counter[str]()
    constraints, misses = PublicConstraints(deal.board.rules, len(deal.dealt)), set[Ask]()
    for move in map(get_move, deal.events):
        if isinstance(move, Ask) and move.by in seats:
            counts["asks"] += 1
            if move.of not in CardBeliefs.from_public_constraints(replay.board, constraints).get_possible_holders(
                move.card
            ):
                counts["public misses"] += 1
                counts["repeats"] += move in misses
                unused_asks = set(legal_asks(move.by, replay.board, replay.hands[move.by])) - misses
                counts["avoidable repeats"] += move in misses and bool(unused_asks)
        constraints.observe_event(event := replay.play(move))
        if isinstance(event, Asked) and not event.hit:
            misses.add(event.ask)
    return counts


def measure_public_misses(options: argparse.Namespace) -> Iterator[str]:
    """A casual bot stands in for the human in seat 0."""
    human_seats = HumanSeats(frozenset({0}))
    for name, bot in (
        ("experts with a human", Bot.from_name("", Level.EXPERT, human_seats)),
        ("experts among bots", Bot.of(Level.EXPERT)),
        ("strong bots with a human", Bot.from_name("", Level.STRONG, human_seats)),
    ):
        counts = Counter[str]()
        for number in range(options.deals):
            deal = Deal.shuffled(STANDARD, options.players, Random(f"{options.seed} misses {number}"))
            play_out(deal, [Bot.of(Level.CASUAL), *[bot] * (options.players - 1)], number)
            counts += count_public_misses(deal, range(1, options.players))
        yield (
            f"{name}: {counts['public misses'] / counts['asks']:.1%} of {counts['asks']} asks were public misses, "
            f"{counts['repeats']} repeats, {counts['avoidable repeats']} of them avoidable"
        )


def measure_speed(options: argparse.Namespace) -> Iterator[str]:
    for players in (6, 16):
        timed = {level: TimedBot(level) for level in (Level.EXPERT, Level.STRONG)}
        for number in range(max(options.deals // 10, 1)):
            play_mirrored_deal(timed[Level.EXPERT], timed[Level.STRONG], STANDARD, players, options.seed, number)
        for level, bot in timed.items():
            yield (
                f"{level} at {players} seats: {fmean(bot.times) * 1000:.1f} ms a move, "
                f"{max(bot.times) * 1000:.0f} ms at worst, over {len(bot.times)} moves"
            )


PARTS = {
    "strength": measure_strength,
    "stranger": measure_held_out_opponent,
    "ladder": measure_level_gaps,
    "stalls": measure_stalls,
    "misses": measure_public_misses,
    "speed": measure_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--deals", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--players", type=int, choices=TABLE_SIZES, default=6)
    parser.add_argument("--yardstick", metavar="COMMAND", help="an outside baseline")
    parser.add_argument("--deck", choices=RULE_CHOICES["deck"], default=STANDARD.deck)
    parser.add_argument("--with-humans", action="store_true", help="the expert plays as at a table with a human")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    for name in options.parts or PARTS:
        for line in PARTS[name](options):
            print(line, flush=True)


if __name__ == "__main__":
    main()
