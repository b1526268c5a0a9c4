"""Convert between a `SeatUpdate` and a `GameState`. Any state that decodes can be rendered safely."""

from dataclasses import replace

from voice_literature.game.seat_client import SeatUpdate
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.multiplayer.protocol.messages import DealHistory, GameState, require_valid
from voice_literature.multiplayer.protocol.validation import validate_and_apply, validate_position
from voice_literature.rules.board import Board
from voice_literature.rules.match import is_match_over
from voice_literature.rules.moves import Asked, Event, Hand
from voice_literature.rules.notation import (
    get_event_seats,
    parse_card,
    parse_event,
    parse_half_suit,
    serialize_event,
)
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot, View


def encode_game_state(update: SeatUpdate) -> GameState:
    """Encode one seat's hand and the public state. Only Practice mode includes the history."""
    snapshot, board, view = update.snapshot, update.snapshot.board, update.view
    return GameState(
        update.sequence_number,
        _encode_hand(snapshot.hand, board),
        _get_public_counts(snapshot),
        board.turn,
        board.chooser,
        [(half_suit.code, team) for half_suit, team in board.won],
        serialize_event(snapshot.last_question) if snapshot.last_question else None,
        snapshot.deal,
        snapshot.total,
        board.penalties,
        board.resigned,
        _encode_history(view) if view else None,
    )


def decode_game_state(state: GameState, roster: Roster) -> SeatUpdate:
    """Raises `PlayerError` for a position that the rules do not allow."""
    board, hand = _decode_board(state, roster), frozenset(map(parse_card, state.hand))
    validate_position(board, hand, roster.seat)
    require_valid(all(map(int.__ge__, state.total, board.score, strict=False)) and min(board.score) >= 0, "total")
    require_valid((state.history is None) == (roster.mode is Mode.CLASSIC), "history")
    snapshot = SeatSnapshot(
        roster.seat,
        roster.names,
        roster.mode,
        hand,
        board,
        None if state.last_question is None else _decode_last_question(state.last_question, board),
        state.deal_index,
        state.total,
        is_match_over(board, state.total),
    )
    view = _decode_view(state.history, roster, state.resigned) if state.history else None
    if view:
        snapshot = replace(snapshot, board=view.board)
        is_same = view.board == replace(board, counts=view.board.counts) and view.hand == hand
        require_valid(is_same and _get_public_counts(snapshot) == state.counts, "history")
    return SeatUpdate(state.sequence_number, snapshot, None, view)


def compute_next_update(update: SeatUpdate, event: Event) -> SeatUpdate:
    """Validate `event`, and apply it to `update` with the client's own copy of the rules."""
    snapshot = update.snapshot
    board, hand = validate_and_apply(event, snapshot.board, snapshot.hand, snapshot.seat)
    even, odd = (snapshot.total[t] - snapshot.board.score[t] + board.score[t] for t in (0, 1))
    snapshot = replace(
        snapshot,
        hand=hand,
        board=board,
        last_question=event if isinstance(event, Asked) else snapshot.last_question,
        total=(even, odd),
        match_over=is_match_over(board, (even, odd)),
    )
    view = update.view and update.view.apply_event(event)
    return SeatUpdate(update.sequence_number + 1, snapshot, event, view)


def _get_public_counts(snapshot: SeatSnapshot) -> tuple[int | None, ...]:
    is_announced = snapshot.rules.announce_last_card
    return tuple(
        count if count == 1 and is_announced else snapshot.get_card_count(seat)
        for seat, count in enumerate(snapshot.board.counts)
    )


def _decode_board(state: GameState, roster: Roster) -> Board:
    """Hidden counts get placeholders that split the unseen cards evenly and are never displayed."""
    seats, rules = range(len(roster.occupants)), roster.rules
    referenced_seats = {state.turn, state.resigned or 0}
    require_valid(len(state.counts) == len(seats) and referenced_seats.issubset(seats), "seats")
    won = tuple((parse_half_suit(code), team) for code, team in state.won)
    counts = [count or 0 for count in state.counts]
    if hidden := [seat for seat in seats if state.counts[seat] is None]:
        in_play = (cards for half_suit, cards in rules.deck.half_suits.items() if half_suit not in dict(won))
        unseen = sum(map(len, in_play)) - sum(counts)
        require_valid(rules.hidden_counts and unseen >= len(hidden), "counts")
        for index, seat in enumerate(hidden):
            counts[seat] = (unseen + index) // len(hidden)
    return Board(rules, tuple(counts), state.turn, won, state.chooser, state.penalties, state.resigned)


def _encode_history(view: View) -> DealHistory:
    dealt, moves = _encode_hand(view.dealt, view.board), list(map(serialize_event, view.events))
    return DealHistory(dealt, view.initial_board.counts, view.initial_board.turn, moves)


def _decode_view(history: DealHistory, roster: Roster, resigned: int | None) -> View:
    require_valid(history.turn < len(history.counts) == len(roster.occupants), "seats")
    opening = board = Board(roster.rules, history.counts, history.turn)
    dealt = hand = frozenset(map(parse_card, history.hand))
    validate_position(board, hand, roster.seat)
    events = tuple(map(parse_event, history.events))
    for event in events:
        board, hand = validate_and_apply(event, board, hand, roster.seat)
    if resigned is not None:
        board = replace(board, chooser=None, resigned=resigned)
    return View(roster.seat, dealt, opening, events, hand, board)


def _decode_last_question(data: object, board: Board) -> Asked | None:
    event = parse_event(data)
    asked = event if isinstance(event, Asked) else None
    is_valid = asked and asked.ask.card in board.rules.deck.cards and get_event_seats(asked) <= {*board.seats}
    require_valid(is_valid, "last")
    return asked


def _encode_hand(hand: Hand, board: Board) -> list[str]:
    return [card.code for card in board.rules.deck.sort_cards(hand)]
