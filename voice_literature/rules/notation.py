"""JSON serialization of cards, moves, events and views, for records, the seat protocol and the network."""

from collections.abc import Mapping, Sequence
from typing import Any

from voice_literature.errors import PlayerError
from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.error_messages import format_clause
from voice_literature.rules.moves import Ask, Asked, Claim, Claimed, Event, Move, Pass, Seat, get_move
from voice_literature.rules.names import sanitize_text
from voice_literature.rules.ruleset import STANDARD, Rules
from voice_literature.rules.view import View


class NotationError(PlayerError):
    """JSON without the expected shape. The message is an uncapitalized clause."""


def require_type[T](value: object, expected_type: type[T], description: str) -> T:
    """Return `value` if its type is exactly `expected_type`, else raise `NotationError`."""
    if isinstance(value, expected_type) and type(value) is expected_type:
        return value
    problem = "missing" if value is None else expected_type.__name__
    raise NotationError(format_clause(f"kind.{problem}", what=description))


def require_field[T](data: object, key: str, expected_type: type[T]) -> T:
    """Return `data[key]`. Raises `NotationError` if it is missing or not of `expected_type`."""
    if type(data) is dict and type(value := data.get(key)) is expected_type:
        return value  # Without formatting the descriptions below.
    return require_type(
        require_type(data, dict, format_clause("part.entry")).get(key),
        expected_type,
        format_clause("part.member", key=key),
    )


def parse_card(code: object) -> Card:
    text = require_type(code, str, format_clause("part.card"))
    try:
        return Card.from_code(text)
    except KeyError:
        raise NotationError(format_clause("notation.no_card", code=sanitize_text(text[:20]))) from None


def parse_half_suit(code: object) -> HalfSuit:
    text = require_type(code, str, format_clause("part.half_suit"))
    try:
        return HalfSuit.from_code(text)
    except KeyError:
        raise NotationError(format_clause("notation.no_half_suit", code=sanitize_text(text[:20]))) from None


def parse_rules(data: object) -> Rules:
    """Return the standard rules with the changes in `data`, which may be None. Raises `PlayerError`."""
    return (
        STANDARD
        if data is None
        else STANDARD.apply_changes(require_type(data, dict, format_clause("part.member", key="rules")))
    )


def serialize_move(move: Move) -> dict[str, Any]:
    match move:
        case Ask(by, card, of):
            return {"by": by, "ask": card.code, "of": of}
        case Claim(by, half_suit, holders):
            return {"by": by, "claim": half_suit.code, "holders": _serialize_holders(holders)}
        case _:
            return {"by": move.by, "pass": move.to}


def parse_move(data: object) -> Move:
    move = require_type(data, dict, format_clause("part.move"))
    by = require_field(move, "by", int)
    match [kind for kind in ("ask", "claim", "pass") if kind in move]:
        case ["ask"]:
            return Ask(by, parse_card(move["ask"]), require_field(move, "of", int))
        case ["claim"]:
            return Claim(by, parse_half_suit(move["claim"]), _parse_holders(move, "holders"))
        case ["pass"]:
            return Pass(by, require_field(move, "pass", int))
        case _:
            raise NotationError(format_clause("notation.one_move"))


def serialize_event(event: Event) -> dict[str, Any]:
    data = serialize_move(get_move(event))
    if isinstance(event, Asked):
        data["hit"] = event.hit
    elif isinstance(event, Claimed):
        data["shown"] = _serialize_holders(event.shown)
    return data


def parse_event(data: object) -> Event:
    move = parse_move(data)
    if isinstance(move, Ask):
        return Asked(move, require_field(data, "hit", bool))
    if isinstance(move, Claim):
        return Claimed(move, _parse_holders(data, "shown"))
    return move


def serialize_view(view: View, names: Sequence[str]) -> dict[str, Any]:
    """Return `view` as a seat protocol request."""
    return {
        "rules": view.rules.to_json(),
        "players": list(names),
        "seat": view.seat,
        "hand": [card.code for card in view.rules.deck.sort_cards(view.dealt)],
        "dealt": list(view.initial_board.counts),
        "first": view.initial_board.turn,
        "moves": [serialize_event(event) for event in view.events],
    }


def parse_view(data: object) -> View:
    """Parse a seat protocol request, without checking that its moves are legal. Raises `PlayerError`."""
    request = require_type(data, dict, format_clause("part.view"))
    counts = tuple(
        require_type(count, int, format_clause("part.hand_size")) for count in require_field(request, "dealt", list)
    )
    initial_board = Board(parse_rules(request.get("rules")), counts, require_field(request, "first", int))
    hand = frozenset(parse_card(code) for code in require_field(request, "hand", list))
    view = View.create_initial(require_field(request, "seat", int), hand, initial_board)
    events = [parse_event(event) for event in require_field(request, "moves", list)]
    referenced_seats = {view.seat, initial_board.turn}.union(*map(get_event_seats, events))
    if not referenced_seats.issubset(initial_board.seats):
        raise NotationError(format_clause("notation.no_seat"))
    for event in events:
        view = view.apply_event(event)
    return view


def get_event_seats(event: Event) -> set[Seat]:
    match event:
        case Asked(ask):
            return {ask.by, ask.of}
        case Claimed(claim, shown):
            return {claim.by, *claim.holders.values(), *shown.values()}
        case _:
            return {event.by, event.to}


def _serialize_holders(holders: Mapping[Card, Seat]) -> dict[str, Seat]:
    return {card.code: seat for card, seat in holders.items()}


def _parse_holders(data: object, key: str) -> dict[Card, Seat]:
    raw_holders = require_field(data, key, dict)
    holders = {
        parse_card(code): require_type(seat, int, format_clause("part.holder")) for code, seat in raw_holders.items()
    }
    if len(holders) != len(raw_holders):
        raise NotationError(format_clause("notation.placed_twice"))
    return holders
