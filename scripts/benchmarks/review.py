"""Measure the review: accuracy by level, planted blunders, the calibration of chances, and its explanations.

python -m scripts.benchmarks.review [PART ...] [--deals N]
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from random import Random
from statistics import fmean, stdev

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from scripts.simulation.blunders import BLUNDER_KINDS, play_deal_with_blunder
from scripts.simulation.review_checker import check_review, play_bot_deal
from voice_literature.bots.arena import play_out
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.practice.review.chances import estimate_chances
from voice_literature.practice.review.key_moves import select_costliest_moves
from voice_literature.practice.review.move_costs import RatedMove, compute_accuracy, rate_moves
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Claim
from voice_literature.rules.ruleset import STANDARD

FIRST_SEED = 6000


def measure_accuracy(deal_count: int) -> Iterator[str]:
    """Each level plays the even seats against casual bots."""
    for level in Level:
        accuracies, margins = [], []
        for seed in range(FIRST_SEED, FIRST_SEED + deal_count):
            deal = Deal.shuffled(STANDARD, 6, Random(seed))
            play_out(deal, [Bot.of(level), Bot.of(Level.CASUAL)] * 3, seed)
            accuracies.append(compute_accuracy(move for seat in (0, 2, 4) for move in rate_moves(deal, seat)) or 0)
            margins.append(deal.board.score[0] - deal.board.score[1])
        half_width = 1.96 * stdev(accuracies) / deal_count**0.5
        yield f"{level}: accuracy {fmean(accuracies):.1f} ± {half_width:.1f}, margin {fmean(margins):+.1f}"


def compute_probability_gap(rated: RatedMove) -> float:
    """The baseline's cost: the best ask's chance of success minus that of the move played."""
    decision = rated.decision
    if not isinstance(decision.move, Ask | Claim):
        return 0
    best = max(map(decision.get_success_probability, decision.asks), default=0)
    return best - decision.get_success_probability(decision.move)


def measure_blunders(deal_count: int) -> Iterator[str]:
    for kind in BLUNDER_KINDS:
        counts, seed = Counter[str](), FIRST_SEED
        while counts["planted"] < deal_count:
            seed += 1
            deal, move_number = play_deal_with_blunder(kind, seed)
            if move_number is not None:
                moves = rate_moves(deal)
                moments = [move.decision.move_number for move in select_costliest_moves(moves)]
                counts["planted"] += 1
                counts["top moment"] += moments[:1] == [move_number]
                counts["among the moments"] += move_number in moments
                counts["top by the baseline"] += (
                    max(moves, key=compute_probability_gap).decision.move_number == move_number
                )
        yield f"{kind}: " + ", ".join(f"{count} {name}" for name, count in counts.items())


def measure_calibration(deal_count: int) -> Iterator[str]:
    """Compare the chances with the results of deals between experts. The baseline is the score so far."""
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + deal_count):
        deal = Deal.shuffled(STANDARD, 6, Random(seed))
        play_out(deal, [Bot.of(Level.EXPERT)] * 6, seed)
        for seat in (0, 1):
            margin, board = deal.board.score[seat] - deal.board.score[1 - seat], deal.initial_board
            for chances, event in zip(estimate_chances(deal, seat), deal.events, strict=False):
                rows.append((chances.win, chances.margin, board.score[seat] - board.score[1 - seat], margin))
                board = board.apply_event(event)
    win, estimate, score, final = np.array(rows).T
    errors = [float(np.sqrt(np.mean((guess - final) ** 2))) for guess in (estimate, score)]
    yield "root-mean-square error of the final margin: {:.2f}, and {:.2f} for the score so far".format(*errors)
    for band in range(5):
        selected = np.minimum(win * 5, 4).astype(int) == band
        yield f"told {win[selected].mean():.0%}, won {(final[selected] > 0).mean():.0%} of {selected.sum()} positions"


def measure_explanations(deal_count: int) -> Iterator[str]:
    """Verify the deductions with an independent solver."""
    matches = (play_bot_deal(seed) for seed in range(FIRST_SEED, FIRST_SEED + deal_count))
    yield ", ".join(f"{count} {name}" for name, count in sum(map(check_review, matches), Counter[str]()).items())


PARTS = {
    "accuracy": measure_accuracy,
    "blunders": measure_blunders,
    "calibration": measure_calibration,
    "explanations": measure_explanations,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the review.")
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--deals", type=int, default=40)
    options = parser.parse_args()
    for name in options.parts or PARTS:
        for line in PARTS[name](options.deals):
            print(line, flush=True)


if __name__ == "__main__":
    main()
