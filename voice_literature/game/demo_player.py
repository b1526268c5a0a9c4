"""A simulated player that phrases a bot's moves as spoken commands."""

from collections import deque

from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.nlg.announcements import group_by_holder
from voice_literature.nlg.messages import format_sentence
from voice_literature.nlg.names import format_card, format_cards_in_half_suit, format_half_suit
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Ask, Claim, Move
from voice_literature.rules.view import SeatSnapshot


def format_utterances(move: Move, snapshot: SeatSnapshot) -> list[str]:
    """Return the utterances that make `move`, one per prompt."""
    names = snapshot.names
    if isinstance(move, Ask):
        return [_format_utterance("ask", player=names[move.of], card=format_card(move.card))]
    if not isinstance(move, Claim):
        return [_format_utterance("pass", player=_format_utterance("me") if move.to == move.by else names[move.to])]
    assignments = [
        _format_utterance("placing", player=names[seat], cards=format_cards_in_half_suit(cards, move.half_suit))
        for seat, cards in group_by_holder(move.holders, snapshot).items()
        if seat != move.by
    ]
    claim_command = _format_utterance("claim", half_suit=format_half_suit(move.half_suit))
    return [claim_command, *assignments, _format_utterance("yes")] if assignments else [claim_command]


class DemoPlayer:
    """Plays seat 0, repeating rejected utterances and canceling misrecognized ones."""

    def __init__(self, match: Match, level: Level = Level.STRONG, *, asks_queries: bool = False) -> None:
        self.retry_count = 0
        """The number of utterances of the current move that needed a retry or a confirmation."""
        self._match = match
        self._level = level
        self._asks_queries = asks_queries
        self._utterances: deque[str] = deque()
        self._planned_position: tuple[int, int] | None = None

    @property
    def needs_cancel(self) -> bool:
        """Whether it was misrecognized and must cancel without waiting for a prompt."""
        return list(self._utterances) == [_format_utterance("cancel")]

    def get_next_utterance(self) -> str | None:
        """Return the next utterance, or None once the match is over."""
        match = self._match
        if match.finished:
            return None
        if match.deal.finished:
            self._utterances = deque([_format_utterance("go_on")])
        elif self._planned_position != (position := (len(match.deals), len(match.deal.events))):
            self._planned_position, self.retry_count = position, 0
            self._utterances = deque(self._take_demo_queries())
        if not self._utterances:
            move = choose_move(match.deal.view(0), self._level, match.seed)
            self._utterances.extend(format_utterances(move, match.get_snapshot(0)))
        return self._utterances[0]

    def observe_hearing(self, hearing: Hearing, context: Context) -> bool:
        """Record how the utterance was recognized. Return True if it needs no retry or confirmation."""
        expected_intent = understand_typed(self._utterances[0], context).intent
        is_correct = hearing.intent == expected_intent
        if is_correct and not hearing.doubtful:
            self._utterances.popleft()
            return True
        self.retry_count += 1
        if is_correct and not hearing.rivals:
            self._utterances[0] = _format_utterance("yes")
        elif hearing.intent:
            self._utterances = deque([_format_utterance("cancel")])
        return False

    def _take_demo_queries(self) -> list[str]:
        """Return, only once, utterances that demonstrate allowed and refused queries."""
        if not (self._asks_queries and self._match.deal.last_question):
            return []
        self._asks_queries = False
        counts = _format_utterance("counts", player=self._match.names[1])
        return [_format_utterance("last_question"), _format_utterance("history"), counts]


def _format_utterance(key: str, **fields: object) -> str:
    return format_sentence(f"demo.player.{key}", **fields).full
