"""Simulates bot deals and verifies the review's annotations of them."""

from collections import Counter
from dataclasses import replace

from scripts.simulation.explanation_checker import PublicRecord, verify_assessment
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.practice.review.move_costs import rate_moves
from voice_literature.practice.review.move_evaluation import MoveAnnotator
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Claimed
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import STANDARD, Mode, Rules


def play_bot_deal(seed: int, level: Level = Level.BEGINNER, players: int = 6, rules: Rules = STANDARD) -> Match:
    """Play one deal, with a `level` bot in seat 0 and casual bots elsewhere."""
    match = Match.begin(rules, Mode.CLASSIC, assign_seat_names(players), seed)
    while not (deal := match.deal).finished:
        actor = deal.board.actor
        move = deal.get_instant_claim()
        deal.play(move or choose_move(deal.view(actor), Level.CASUAL if actor else level, seed))
    return match


def check_review(match: Match) -> Counter[str]:
    """Verify and count the annotations of seat 0's moves. Raises `UnsoundError` on a bad proof."""
    counts, snapshot = Counter[str](), match.get_snapshot(0)
    for rated in rate_moves(match.deal):
        decision, annotation = rated.decision, MoveAnnotator(rated, snapshot).annotate_move()
        counts["verdicts"] += 1
        if not annotation.is_proved:
            counts["unproved"] += 1
            continue
        move_snapshot = replace(snapshot, hand=decision.view.hand, board=decision.view.board)
        record = PublicRecord.from_snapshot(move_snapshot, decision.view.events)
        holders = decision.event.claim.holders if isinstance(decision.event, Claimed) else {}
        claimed = [(card.code, seat) for card, seat in holders.items()]
        reasons = [message.full for message in annotation.deductions]
        counts["certainties"] += verify_assessment(record, annotation.message.full, reasons, claimed)
        counts["short"] += len(reasons) <= 3
    return counts
