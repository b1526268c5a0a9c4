"""Predict the game's next messages, so that a slow synthesizer can prerender them."""

from voice_literature.nlg.announcements import format_read_back
from voice_literature.nlg.answers import answer_question
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.legality import list_askable_cards
from voice_literature.rules.moves import Ask, get_team
from voice_literature.rules.view import SeatSnapshot

_QUERY_KINDS = (IntentKind.HAND, IntentKind.LAST_QUESTION, IntentKind.COUNTS, IntentKind.SCORE, IntentKind.TURN)
_REPLY_KEYS = ("events.hit", "events.miss", "events.prompt.again", "events.prompt.turn")


def predict_messages(snapshot: SeatSnapshot) -> list[Message]:
    """Return the next messages, most likely first. Only first clauses are rendered, so an ask can use any card."""
    seat, board = snapshot.seat, snapshot.board
    if board.finished:
        return []
    answers = [answer_question(Intent(kind), snapshot) for kind in _QUERY_KINDS]
    if board.turn != seat:
        return list(filter(None, answers))
    others = [other for other in range(len(snapshot.names)) if other != seat]
    opponents = [other for other in others if get_team(other) != get_team(seat)]
    cards = list(list_askable_cards(board, snapshot.hand))[:1]
    asks = [format_read_back(Ask(seat, card, of), snapshot) for of in opponents for card in cards]
    counts = [answer_question(Intent(IntentKind.COUNTS, player=other), snapshot) for other in others]
    return list(filter(None, [*asks, *map(format_sentence, _REPLY_KEYS), *answers, *counts]))
