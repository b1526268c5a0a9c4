"""The view models of a `SeatSnapshot`. A snapshot holds no hidden card, so neither do they."""

from functools import cache, lru_cache
from typing import Any

from voice_literature.multiplayer.lobby.presence import ABSENT, SeatPresence
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.nlg.announcements import format_result
from voice_literature.nlg.answers import answer_question
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, has_catalog_entry, join_messages
from voice_literature.nlg.names import format_card, format_card_in_half_suit, format_half_suit
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.cards import Card, Deck, HalfSuit
from voice_literature.rules.legality import check_claimer, legal_asks, list_claimable_half_suits
from voice_literature.rules.moves import Seat, Team, get_team
from voice_literature.rules.view import SeatSnapshot

type Json = dict[str, Any]


def build_table_view(snapshot: SeatSnapshot, roster: Roster | None, *, with_question: bool) -> Json:
    own_score, opponent_score = (snapshot.total[get_team(snapshot.seat + side)] for side in (0, 1))
    seat_count, is_over = len(snapshot.names), snapshot.board.finished
    score = "" if is_over else _format_query_answer(IntentKind.SCORE, snapshot)  # The result includes the score.
    deck = snapshot.rules.deck
    states = {half_suit: _get_side_key(team, snapshot.seat) for half_suit, team in snapshot.board.won}
    return {
        "seats": [
            _build_seat_view((snapshot.seat + offset) % seat_count, snapshot, roster) for offset in range(seat_count)
        ],
        "score": {"us": own_score, "them": opponent_score, "text": score},
        "turn": format_result(snapshot).full if is_over else _format_query_answer(IntentKind.TURN, snapshot),
        "question": _build_question_view(snapshot) if with_question and not is_over else None,
        "outcome": _build_outcome_view(snapshot) if is_over else None,
        "halfSuits": [
            _build_half_suit_view(half_suit, deck, states.get(half_suit, "left")) for half_suit in deck.half_suits
        ],
    }


def build_hand_view(snapshot: SeatSnapshot) -> Json:
    board, hand = snapshot.board, snapshot.hand
    asks = legal_asks(snapshot.seat, board, hand)
    askable = {ask.card for ask in asks}
    claimable = () if check_claimer(snapshot.seat, board) else list_claimable_half_suits(board, hand)

    def count_missing_cards(half_suit: HalfSuit) -> int:
        return sum(card not in hand for card in snapshot.rules.deck.half_suits[half_suit])

    return {
        "groups": [
            {
                "id": half,
                "name": _format_half_suit_name(half),
                "summary": _format_held_cards(half, tuple(card for card in cards if card in hand)),
                "claim": _format_claim_button(half),
                "cards": [_build_card_view(card, held=card in hand, askable=card in askable) for card in cards],
            }
            for half, cards in snapshot.rules.deck.half_suits.items()
            if not hand.isdisjoint(cards)
        ],
        "targets": [_build_player_view(seat, snapshot) for seat in sorted({ask.of for ask in asks})],
        "claims": [_build_claim_view(half, snapshot) for half in sorted(claimable, key=count_missing_cards)],
        "teammates": [
            _build_player_view(s, snapshot) for s in board.get_team_seats(snapshot.seat) if s != snapshot.seat
        ],
    }


def build_lobby_view(roster: Roster) -> list[Json]:
    seat_count = len(roster.occupants)
    order = ((roster.seat + offset) % seat_count for offset in range(seat_count))
    return [_build_occupant_view(seat, roster.seat, roster.names, (roster.occupants[seat].presence,)) for seat in order]


def _build_seat_view(seat: Seat, snapshot: SeatSnapshot, roster: Roster | None) -> Json:
    count = snapshot.get_card_count(seat)
    on_turn = snapshot.board.actor == seat and not snapshot.board.finished
    absent = roster is not None and seat in roster.filter_seats(*ABSENT)
    presence = [roster.occupants[seat].presence.value] if roster and absent else []
    cards = "hidden" if count is None else {0: "out", 1: "card"}.get(count, "cards")
    facts = (cards, *(["turn"] if on_turn else []), *presence)
    return _build_occupant_view(seat, snapshot.seat, snapshot.names, facts, count) | {"onTurn": on_turn}


@lru_cache(256)
def _build_occupant_view(
    seat: Seat, own_seat: Seat, names: tuple[str, ...], facts: tuple[str, ...], count: int | None = None
) -> Json:
    name = _format_page_text("seat.you") if seat == own_seat else names[seat]
    side = _get_side_key(get_team(seat), own_seat)
    fact_phrases = {fact: format_phrase(f"page.seat.{fact}", count=count) for fact in (side, *facts)}
    all_facts = join_messages(*fact_phrases.values(), separator=", ")
    return {
        "seat": seat,
        "name": name,
        "side": side,
        "count": count,
        "onTurn": False,
        "note": next((fact_phrases[fact].full for fact in facts if fact in tuple(SeatPresence)), None),
        "description": _format_page_text("seat.description", name=name, facts=all_facts),
    }


def _build_question_view(snapshot: SeatSnapshot) -> Json | None:
    asked = snapshot.last_question
    if asked is None:
        return None
    asker, target = (
        _format_page_text("seat.you") if seat == snapshot.seat else snapshot.names[seat]
        for seat in (asked.ask.by, asked.ask.of)
    )
    return {
        "text": _format_query_answer(IntentKind.LAST_QUESTION, snapshot),
        "asker": asker,
        "target": target,
        "face": build_card_face(asked.ask.card),
        "hit": asked.hit,
    }


def _build_outcome_view(snapshot: SeatSnapshot) -> Json:
    """Return the result of a finished deal, from the side of `snapshot.seat`."""
    if snapshot.winner is not None:
        kind = "won" if snapshot.winner == get_team(snapshot.seat) else "lost"
    else:
        kind = "drawn" if snapshot.match_over else "deal_over"
    headline = _format_page_text(f"outcome.{kind}")
    return {"kind": kind, "headline": headline, "isResigned": snapshot.board.resigned is not None}


@cache
def _build_half_suit_view(half_suit: HalfSuit, deck: Deck, state: str) -> Json:
    ends = deck.half_suits[half_suit][::5]
    lowest, highest = map(_format_rank_index, ends)
    return {
        "suit": half_suit.suit.name.lower(),
        "range": lowest
        if half_suit.has_jokers
        else _format_page_text("half_suit.range", lowest=lowest, highest=highest),
        "state": state,
        "mark": _format_page_text(f"mark.{state}"),
        "description": format_sentence(f"page.half_suit.{state}", half_suit=format_half_suit(half_suit)).full,
    }


def _build_claim_view(half_suit: HalfSuit, snapshot: SeatSnapshot) -> Json:
    return {
        "id": half_suit,
        "name": _format_half_suit_name(half_suit),
        "cards": [
            {
                "face": build_card_face(card),
                "held": card in snapshot.hand,
                "label": _format_claim_label(card, snapshot),
            }
            for card in snapshot.rules.deck.half_suits[half_suit]
        ],
    }


def _format_claim_label(card: Card, snapshot: SeatSnapshot) -> str:
    return _format_card_label(card, "held" if card in snapshot.hand else "holder")


def _build_card_view(card: Card, *, held: bool, askable: bool) -> Json:
    return {
        "face": build_card_face(card),
        "held": held,
        "label": _format_card_label(card, "held" if held else "ask"),
        "opponentPrompt": _format_card_label(card, "whom") if askable else None,
    }


@cache
def _format_half_suit_name(half_suit: HalfSuit) -> str:
    return format_half_suit(half_suit).to_capitalized().full


@cache
def _format_claim_button(half_suit: HalfSuit) -> str:
    return _format_page_text("half_suit.claim", half_suit=format_half_suit(half_suit))


@cache
def _format_held_cards(half_suit: HalfSuit, held: tuple[Card, ...]) -> str:
    cards = join_messages(*(format_card_in_half_suit(card, half_suit) for card in held), separator=", ")
    return format_sentence("page.half_suit.holding", half_suit=format_half_suit(half_suit), cards=cards).full


def _build_player_view(seat: Seat, snapshot: SeatSnapshot) -> Json:
    return {"seat": seat, "name": snapshot.names[seat]}


def _get_side_key(team: Team | None, own_seat: Seat) -> str:
    return "forfeited" if team is None else "us" if team == get_team(own_seat) else "them"


@cache
def build_card_face(card: Card) -> Json:
    rank, suit = card.rank.name.lower(), card.suit.name.lower()
    return {"code": card.code, "rank": rank, "suit": suit, "index": _format_rank_index(card)}


def _format_rank_index(card: Card) -> str:
    key = f"page.index.{card.rank.name.lower()}"
    return format_phrase(key).full if has_catalog_entry(key) else str(card.rank.value)


@cache
def _format_card_label(card: Card, key: str) -> str:
    return format_sentence(f"page.card.{key}", card=format_card(card)).full


def _format_query_answer(kind: IntentKind, snapshot: SeatSnapshot) -> str:
    return join_messages(answer_question(Intent(kind), snapshot)).full


def _format_page_text(key: str, /, **fields: Message | str) -> str:
    return format_phrase(f"page.{key}", **fields).full
