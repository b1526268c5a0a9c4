"""Selection of the seat that a bot passes the turn to."""

from voice_literature.bots import biases
from voice_literature.bots.analysis import OPPONENTS
from voice_literature.bots.claim_deferral import can_deduce_claim
from voice_literature.bots.decision_state import DecisionState
from voice_literature.bots.human_players import HumanSeats, count_asks_since_turn
from voice_literature.rules.moves import Pass, Seat, get_team

_WAIT_WEIGHT = 0.05
"""The value, in half-suits, of passing to a player with the maximum wait."""


def choose_pass(state: DecisionState, humans: HumanSeats, *, favors_humans: bool) -> Pass:
    """Pass to a human who can use the turn, or else to the seat that is best for the team.

    If the turn must go to an opponent, a human is preferred only with `favors_humans`.
    """
    view = state.view
    seat, targets = view.seat, view.board.pass_targets
    is_to_teammate = get_team(targets[0]) == get_team(seat)
    human_targets = (target for target in targets if target in humans.seats)
    if preferred := [
        item for item in human_targets if (_can_use_turn(item, state) if is_to_teammate else favors_humans)
    ]:
        return Pass(seat, max(preferred, key=lambda human_seat: count_asks_since_turn(human_seat, view)))
    scores = state.turn_values * (1 if is_to_teammate else -1) + _WAIT_WEIGHT * biases.compute_waits(state)
    return Pass(seat, max(targets, key=scores.tolist().__getitem__))


def _can_use_turn(human_seat: Seat, state: DecisionState) -> bool:
    """Return whether `human_seat` probably has an ask that can hit, or can deduce a claim."""
    view, analysis = state.view, state.analysis
    contested = analysis.probabilities[OPPONENTS].sum((0, 2)) > 0
    present = analysis.presence[(human_seat - view.seat) % len(view.board.counts)]
    return bool((1 - present * contested).prod() < 0.5) or any(
        can_deduce_claim(human_seat, claim, view, state.all_constraints) for claim in state.certain_claims
    )
