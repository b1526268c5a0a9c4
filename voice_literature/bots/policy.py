"""Move selection: a pure function of the seat's view, the bot's parameters and the seed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from voice_literature.arrays import FloatArray
from voice_literature.bots import biases
from voice_literature.bots.ask_candidates import MAX_IDLE_MISSES, HeuristicWeights
from voice_literature.bots.bitsets import get_card_indices, to_card_set
from voice_literature.bots.characters import DEFAULT_PLAY_STYLE, PlayStyle, get_play_style
from voice_literature.bots.claim_deferral import ClaimDeferral
from voice_literature.bots.claims import (
    FORCED_GUESS_IDLE_MISSES,
    get_claim_threshold,
    is_safe_to_delay,
    list_likeliest_claims,
)
from voice_literature.bots.decision_state import DecisionState, ExpertState
from voice_literature.bots.evaluation import SCORE_PER_HALF_SUIT, SCORE_TOLERANCE, AskEvaluation
from voice_literature.bots.human_players import HumanSeats, get_recent_half_suits
from voice_literature.bots.levels import Level
from voice_literature.bots.lookahead import Lookahead
from voice_literature.bots.memory import MemoryModel
from voice_literature.bots.neural_network import ExpertModel, load_expert_model
from voice_literature.bots.passing import choose_pass
from voice_literature.rules.legality import find_claim_in_hand, legal_asks
from voice_literature.rules.moves import Ask, Asked, Claim, Move, Pass
from voice_literature.rules.view import View

_SIGNAL_THRESHOLD = 0.6
"""An ask with a lower hit probability is replaced by one that signals a claim to a human."""
_MAX_REPLACED_PROBABILITY = 0.3
"""Only an ask with a lower hit probability is replaced by a bluff."""


@dataclass(frozen=True, slots=True)
class Bot:
    memory: MemoryModel | None = None
    """None for perfect recall."""
    heuristic: HeuristicWeights = field(default_factory=HeuristicWeights)
    wait_bias: float = 0.0
    """With no human opponent, the weight for asking the player who has waited longest."""
    model: ExpertModel | None = None
    """Trained networks, which replace `heuristic`."""
    human_bias: float = 0.0
    """The weight, from 0 to 1, for giving the turn to a human opponent."""
    play_style: PlayStyle = DEFAULT_PLAY_STYLE
    humans: HumanSeats = field(default_factory=HumanSeats)

    @staticmethod
    def of(level: Level) -> Bot:
        return Bot(model=load_expert_model()) if level is Level.EXPERT else _HEURISTIC_BOTS[level]

    @staticmethod
    def from_name(name: str, level: Level, humans: HumanSeats | None = None) -> Bot:
        """Return a bot of `level` with the play style of the character `name`, if there is one."""
        bot, play_style = Bot.of(level), get_play_style(name, level)
        memory = bot.memory and replace(bot.memory, memory_bias=play_style.memory_bias)
        return replace(bot, memory=memory, play_style=play_style, humans=humans or HumanSeats())

    def choose(self, view: View, seed: int) -> Move:
        if view.rules.instant_claim and (due := find_claim_in_hand(view.seat, view.board, view.hand)):
            return due
        selector = _MoveSelector(self, view)
        if view.board.passer == view.seat:
            return selector.choose_pass()
        rng = Random(f"{seed} seat {view.seat} move {len(view.events)}")
        return (
            selector.choose_certain_claim()
            or selector.choose_signal()
            or selector.choose_uncertain_claim()
            or selector.choose_ask(rng)
        )

    def volunteer(self, view: View, seed: int) -> Claim | None:
        turn = view.board.turn
        defers = self.humans.first_refusal and turn in self.humans.get_teammates(view.seat)
        if defers or not view.board.can_claim(view.seat):
            return None
        for claim in _MoveSelector(self, view).list_due_claims():
            # Leave the claim to a teammate on turn who holds all six cards.
            if turn == view.seat or set(claim.holders.values()) != {turn}:
                return claim
        return None


_HEURISTIC_BOTS: Mapping[Level, Bot] = {
    Level.BEGINNER: Bot(
        MemoryModel(recent_ask_count=3, tracked_half_suit_count=1, depth=6, full_recall_misses=2),
        wait_bias=0.12,
        human_bias=1.0,
    ),
    Level.CASUAL: Bot(
        MemoryModel(recent_ask_count=6, tracked_half_suit_count=2, depth=8, full_recall_misses=2),
        HeuristicWeights(0.03),
        wait_bias=0.1,
        human_bias=0.7,
    ),
    Level.STRONG: Bot(heuristic=HeuristicWeights(team_share=0.08, disclosure=-0.15, miss_risk=-0.03), human_bias=0.2),
}


def choose_move(view: View, level: Level, seed: int) -> Move:
    """Return the move of a seat that must ask, claim or pass."""
    return Bot.of(level).choose(view, seed)


def choose_next_move(bots: Sequence[tuple[View, Bot]], seed: int) -> Move | None:
    """Return an out-of-turn claim by one of `bots`, or else the move of the bot on turn, if any."""
    for view, bot in bots:
        if view.seat != view.board.actor and (claim := bot.volunteer(view, seed)):
            return claim
    on_turn = (bot.choose(view, seed) for view, bot in bots if view.seat == view.board.actor)
    return next(on_turn, None)


class _MoveSelector:
    """One bot's move selection for one view."""

    def __init__(self, bot: Bot, view: View) -> None:
        self._bot, self._view = bot, view
        human_teammates = bot.humans.get_teammates(view.seat)
        self._teammate_half_suits = {
            half_suit for human_seat in human_teammates for half_suit in get_recent_half_suits(human_seat, view)
        }
        self._state = (
            ExpertState(view, bot.model) if bot.model else DecisionState(view, bot.memory, self._teammate_half_suits)
        )
        self._certain_claims = self._state.certain_claims
        self._deferral = ClaimDeferral(self._state, human_teammates if bot.humans.first_refusal else ())

    def list_due_claims(self) -> list[Claim]:
        """Return the certain claims that there is no reason to delay."""
        board, due = self._view.board, self._deferral.undeferred_claims
        # Nobody can take a half-suit that one team holds, so one is kept for the last bonus.
        keeps_one = board.rules.bonus == "last" and len(due) == len(self._certain_claims)
        return due[:-1] if keeps_one and not board.is_asking_over else due

    def choose_certain_claim(self) -> Claim | None:
        """Return a certain claim, delaying it only while a useful ask exists."""
        if due := [claim for claim in self.list_due_claims() if not self._should_hold_claim(claim)]:
            return due[0]
        idle = self._certain_claims and not (self._deferral.signals or self._state.asks.can_hit.any())
        return self._certain_claims[0] if idle else None

    def _should_hold_claim(self, claim: Claim) -> bool:
        """Among bots, an expert keeps a half-suit that its team publicly holds: an ask in it gives nothing away."""
        view, public = self._view, self._state.position.public
        if not self._bot.model or self._bot.humans.seats or view.rules.claim_when != "own-turn":
            return False
        cards = to_card_set(view.rules.deck, claim.holders)
        is_public = not any(public.possible[seat] & cards for seat in view.board.get_team_seats(view.seat + 1))
        return is_public and len(set(claim.holders.values())) > 1 and is_safe_to_delay(claim, view.board)

    def choose_signal(self) -> Ask | None:
        signals = self._deferral.signals
        return signals[0] if signals and self._state.asks.hit_probability.max() < _SIGNAL_THRESHOLD else None

    def choose_uncertain_claim(self) -> Claim | None:
        state, board = self._state, self._view.board
        is_stalled = state.constraints.idle_misses >= FORCED_GUESS_IDLE_MISSES and not state.asks.is_informative.any()
        idle = not state.asks.can_hit.any()
        is_forced = idle and (is_stalled or board.is_asking_over)
        thresholds = {
            half_suit: 0.0 if is_forced else threshold
            for half_suit in set(board.remaining_half_suits) - {claim.half_suit for claim in self._certain_claims}
            if (threshold := get_claim_threshold(half_suit, board, bold=self._bot.play_style.bold, idle=idle)) < 1
            or is_forced
        }
        candidates = list_likeliest_claims(
            state.beliefs,
            self._view.seat,
            lambda beliefs: state.analyze_beliefs(beliefs).get_card_probabilities(self._view.seat),
            thresholds,
        )
        acceptable = [
            (probability, claim)
            for probability, claim in candidates
            if probability >= thresholds[claim.half_suit] and (idle or not self._deferral.get_owners(claim))
        ]
        return max(acceptable, key=lambda candidate: candidate[0])[1] if acceptable else None

    def choose_ask(self, rng: Random) -> Ask:
        asks, view, scores = self._state.asks, self._view, self._score_asks()
        best = rng.choice(np.flatnonzero(scores >= scores.max() - SCORE_TOLERANCE).tolist())
        ask = asks.create_ask(best, view.seat, view.rules.deck, rng)
        if self._bot.model and self._bot.humans.seats and asks.is_idle[best]:
            return _find_least_used_ask(ask, view)
        bluff = _choose_bluff(ask, float(asks.hit_probability[best]), self._state, rng)
        return bluff if bluff and rng.random() < self._bot.play_style.bluff_rate else ask

    def choose_pass(self) -> Pass:
        return choose_pass(self._state, self._bot.humans, favors_humans=self._bot.human_bias > 0)

    def _score_asks(self) -> FloatArray:
        bot, state = self._bot, self._state
        if isinstance(state, ExpertState):
            return self._score_expert_asks(state)
        scores = state.asks.compute_heuristic_scores(bot.heuristic)
        if opponents := bot.humans.get_opponents(self._view.seat):
            scores += biases.compute_human_bias(state, opponents, bot.human_bias)
        else:
            scores += bot.wait_bias * biases.compute_wait_bias(state)
        scores += biases.compute_teammate_bias(state, self._teammate_half_suits)
        scores += biases.compute_points_bias(state) + biases.compute_style_bias(state, bot.play_style.ask_strategy)
        return scores

    def _score_expert_asks(self, state: ExpertState) -> FloatArray:
        with_humans = bool(self._bot.humans.seats)
        asks = AskEvaluation(state.analysis, state.asks, np.array([with_humans]))
        scores = asks.scores + SCORE_PER_HALF_SUIT * biases.compute_points_bias(state)
        # An ask that cannot hit would only delay a claim that is being left to a human.
        if with_humans and self._certain_claims:
            scores[~state.asks.can_hit] = -np.inf
        return Lookahead(state.analysis, asks, scores).scores


def _find_least_used_ask(preferred: Ask, view: View) -> Ask:
    """Return the legal ask that the seat has made least often, and of those the most like `preferred`."""
    counts = Counter(event.ask for event in view.events if isinstance(event, Asked))
    asks = (ask for ask in legal_asks(view.seat, view.board, view.hand) if ask.card not in view.hand)
    return min(asks, key=lambda ask: (counts[ask], ask.of != preferred.of, ask.card != preferred.card))


def _choose_bluff(ask: Ask, hit_probability: float, state: DecisionState, rng: Random) -> Ask | None:
    """Return `ask` changed to a held card whose holder is not public, or None if a bluff is unsuitable."""
    view, constraints = state.view, state.all_constraints
    # An ask with zero probability is in a half-suit where a bluff would mislead only the team.
    if not (
        view.rules.bluffing
        and 0 < hit_probability < _MAX_REPLACED_PROBABILITY
        and constraints.idle_misses < MAX_IDLE_MISSES
    ):
        return None
    deck, unrequested = view.rules.deck, constraints.hidden & ~constraints.requested[ask.by]
    cards = [
        card
        for card in deck.half_suits[deck.half_suit_by_card[ask.card]]
        if card in view.hand and unrequested >> get_card_indices(deck)[card] & 1
    ]
    return replace(ask, card=rng.choice(cards)) if cards else None
