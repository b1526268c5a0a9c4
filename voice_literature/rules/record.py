"""The game record, which is also the saved game."""

import hashlib
import json
from collections import Counter
from typing import Any

from voice_literature.errors import PlayerError
from voice_literature.rules.deal import Deal
from voice_literature.rules.error_messages import format_clause
from voice_literature.rules.legality import IllegalMoveError
from voice_literature.rules.match import Match, is_match_over
from voice_literature.rules.moves import Seat, get_move
from voice_literature.rules.names import validate_names
from voice_literature.rules.notation import (
    NotationError,
    parse_card,
    parse_move,
    parse_rules,
    require_field,
    require_type,
    serialize_move,
)
from voice_literature.rules.ruleset import TABLE_SIZES, Mode

RECORD_VERSION = 1
_KEYS = ("version", "mode", "rules", "players", "deals")


class RecordError(PlayerError):
    """An invalid record. The message is a clause; `deal` and `move` are zero-based indices."""

    def __init__(self, cause: str, deal: int | None = None, move: int | None = None) -> None:
        super().__init__(cause)
        self.deal = deal
        self.move = move


class NewerRecordError(RecordError):
    """A record from a later release of the game."""


def serialize_match(match: Match) -> dict[str, Any]:
    return {
        "version": RECORD_VERSION,
        "mode": match.mode.value,
        "rules": match.rules.to_json(),
        "players": list(match.names),
        **match.metadata,
        "deals": [_serialize_deal(deal) for deal in match.deals],
    }


def compute_game_id(match: Match) -> str:
    """Return a hash of the hands and moves. The progress and rating files store it, so it must never change."""
    deals_json = json.dumps([_serialize_deal(deal) for deal in match.deals])
    return hashlib.sha256(deals_json.encode()).hexdigest()[:20]


def parse_match(data: object) -> Match:
    """Replay the record `data` move by move. Raises `RecordError` at the first error."""
    try:
        match = _parse_header(require_type(data, dict, format_clause("part.record")))
        deals = require_field(data, "deals", list)
    except RecordError:
        raise
    except PlayerError as error:
        raise RecordError(str(error)) from None
    if not deals:
        raise RecordError(format_clause("record.no_deal"))
    even = odd = 0
    for deal_index, entry in enumerate(deals):
        if deal_index and not match.deal.finished:
            raise RecordError(format_clause("record.deal_too_soon", deal=deal_index + 1), deal_index, 0)
        if deal_index and is_match_over(match.deal.board, (even, odd)):
            raise RecordError(format_clause("record.deal_too_late", deal=deal_index + 1), deal_index, 0)
        match.deals.append(_replay_deal(entry, match, deal_index))
        even, odd = even + match.deal.board.score[0], odd + match.deal.board.score[1]
    return match


def _serialize_deal(deal: Deal) -> dict[str, Any]:
    deck, resigned_seat = deal.board.rules.deck, deal.board.resigned
    return {
        "hands": [[card.code for card in deck.sort_cards(hand)] for hand in deal.dealt],
        "first": deal.initial_board.turn,
        "moves": [serialize_move(get_move(event)) for event in deal.events],
    } | ({} if resigned_seat is None else {"resigned": resigned_seat})


def _parse_header(record: dict[str, Any]) -> Match:
    version = require_field(record, "version", int)
    if version > RECORD_VERSION:
        raise NewerRecordError(format_clause("record.newer"))
    if version < 1:
        raise RecordError(format_clause("record.version"))
    mode = require_field(record, "mode", str).strip().lower()
    if mode not in tuple(Mode):
        raise RecordError(format_clause("record.mode"))
    players = require_field(record, "players", list)
    if len(players) not in TABLE_SIZES:
        raise RecordError(format_clause("record.players", players=len(players)))
    names = validate_names([require_type(name, str, format_clause("part.name")) for name in players])
    metadata = {key: value for key, value in record.items() if key not in _KEYS}
    return Match(parse_rules(record.get("rules")), Mode(mode), names, metadata=metadata)


def _replay_deal(entry: object, match: Match, deal_index: int) -> Deal:
    try:
        deal = _parse_initial_deal(entry, match)
        moves = require_field(entry, "moves", list)
        resigned_seat = _parse_resigned_seat(entry, deal)
    except NotationError as error:
        raise RecordError(format_clause("record.in_deal", deal=deal_index + 1, cause=error), deal_index) from None
    for index, move in enumerate(moves):
        try:
            deal.play(parse_move(move))
        except (NotationError, IllegalMoveError) as error:
            cause = format_clause("record.illegal", move=index + 1, deal=deal_index + 1, cause=error)
            raise RecordError(cause, deal_index, index) from None
    if resigned_seat is not None:
        deal.resign_match(resigned_seat)
    return deal


def _parse_resigned_seat(entry: Any, deal: Deal) -> Seat | None:
    if entry.get("resigned") is None:
        return None
    if (seat := require_field(entry, "resigned", int)) not in deal.board.seats:
        raise NotationError(format_clause("record.resigner"))
    return seat


def _parse_initial_deal(entry: object, match: Match) -> Deal:
    hands = [
        [parse_card(code) for code in require_type(hand, list, format_clause("part.hand"))]
        for hand in require_field(entry, "hands", list)
    ]
    if len(hands) != len(match.names):
        raise NotationError(format_clause("record.hands", hands=len(hands), players=len(match.names)))
    dealt = Counter(card for hand in hands for card in hand)
    deck = set(match.rules.deck.cards)
    if any(count > 1 for count in dealt.values()):
        raise NotationError(format_clause("record.dealt_twice"))
    if not deck.issuperset(dealt):
        raise NotationError(format_clause("record.not_in_deck"))
    if len(dealt) < len(deck):
        raise NotationError(format_clause("record.not_dealt"))
    if max(map(len, hands)) - min(map(len, hands)) > 1:
        raise NotationError(format_clause("record.uneven"))
    first = require_field(entry, "first", int)
    if first not in range(len(hands)):
        raise NotationError(format_clause("record.first"))
    return Deal(match.rules, hands, first)
