"""Format game events and the move log from one seat's point of view."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal

from voice_literature.nlg.messages import Message, SoundCue, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import (
    format_card,
    format_cards_in_half_suit,
    format_half_suit,
    format_number,
    format_player_name,
)
from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.legality import find_claim_in_hand, list_askable_cards
from voice_literature.rules.moves import Ask, Asked, Claimed, Event, Pass, Seat, get_move, get_team
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot, View


def format_seat_name(seat: Seat, snapshot: SeatSnapshot) -> Message:
    """Return "you" for the listener's seat, and otherwise the player's name."""
    return format_phrase("words.you") if seat == snapshot.seat else format_player_name(snapshot.names[seat])


def format_seat_names(seats: Iterable[Seat], snapshot: SeatSnapshot, conjunction: str = "and") -> Message:
    return format_list((format_seat_name(seat, snapshot) for seat in seats), conjunction)


def format_seat_sentence(key: str, seat: Seat, snapshot: SeatSnapshot, **fields: object) -> Message:
    """Format the `you` form of `key` if `seat` is the listener's, else its `other` form."""
    form = "you" if seat == snapshot.seat else "other"
    return format_sentence(f"{key}.{form}", player=format_seat_name(seat, snapshot), **fields)


def format_points(points: int) -> Message:
    return format_number(points) if points else format_phrase("events.nothing")


def format_score(score: tuple[int, int], snapshot: SeatSnapshot) -> Message:
    """Format `score` with the listener's team first: "one to nothing"."""
    ours, theirs = map(format_points, get_relative_score(score, snapshot))
    return format_phrase("events.all" if ours == theirs else "events.score", ours=ours, theirs=theirs)


def get_relative_score(score: tuple[int, int], snapshot: SeatSnapshot) -> tuple[int, int]:
    """Return `score` as (the listener's team, the opposing team)."""
    return score[get_team(snapshot.seat)], score[get_team(snapshot.seat + 1)]


def get_standing(score: tuple[int, int], snapshot: SeatSnapshot) -> Literal["ahead", "behind", "level"]:
    """Return how the listener's team stands at `score`."""
    ours, theirs = get_relative_score(score, snapshot)
    return "ahead" if ours > theirs else "behind" if ours < theirs else "level"


def format_question(asked: Asked, snapshot: SeatSnapshot, key: str = "events.ask") -> Message:
    ask = asked.ask
    message = format_seat_sentence(
        key,
        ask.by,
        snapshot,
        asked=format_seat_name(ask.of, snapshot),
        card=format_card(ask.card),
        answer=format_phrase("words.yes" if asked.hit else "words.no"),
    )
    return replace(message, contains_question=True)


def format_read_back(ask: Ask, snapshot: SeatSnapshot) -> Message:
    """Format the listener's own `ask` before it is played."""
    message = format_sentence("events.read_back", asked=format_seat_name(ask.of, snapshot), card=format_card(ask.card))
    return replace(message, clears_screen=snapshot.mode is Mode.CLASSIC, contains_question=True)


def format_announcement(event: Event, previous_board: Board, snapshot: SeatSnapshot, *, echo: bool = True) -> Message:
    """Format `event` and its consequences. `snapshot` is the state after the event.

    If `echo` is false, the ask was just read back, so only its answer is included.
    """
    if isinstance(event, Asked):
        answer = format_sentence("events.hit" if event.hit else "events.miss")
        event_message = replace(
            format_question(event, snapshot) if echo else answer,
            cue=SoundCue.HIT if event.hit else SoundCue.MISS,
            clears_screen=echo and snapshot.mode is Mode.CLASSIC,
        )
    elif isinstance(event, Claimed):
        event_message = _format_claim(event, previous_board, snapshot)
    else:
        event_message = format_pass(event, snapshot)
    mover, seat_count = get_move(event).by, len(snapshot.names)
    message = join_messages(event_message, *_format_consequences(previous_board, snapshot))
    return replace(
        message, seat_position=((mover - snapshot.seat) % seat_count, seat_count), speaker=snapshot.names[mover]
    )


def format_card_holders(holders: Mapping[Card, Seat], half_suit: HalfSuit, snapshot: SeatSnapshot) -> Message:
    """Format who held which cards. The largest holding comes last, as "the rest"."""
    holdings = sorted(group_by_holder(holders, snapshot).items(), key=lambda holding: len(holding[1]))
    *listed_holdings, (last_seat, _) = holdings
    if not listed_holdings:
        return format_sentence("events.had_all", player=format_seat_name(last_seat, snapshot))
    parts = [
        format_phrase(
            "events.had", player=format_seat_name(seat, snapshot), cards=format_cards_in_half_suit(cards, half_suit)
        )
        for seat, cards in listed_holdings
    ]
    parts.append(format_phrase("events.had_rest", player=format_seat_name(last_seat, snapshot)))
    return join_messages(*(part.to_capitalized() for part in parts))


def format_holdings(key: str, holders: Mapping[Card, Seat], half_suit: HalfSuit, snapshot: SeatSnapshot) -> Message:
    """Format the sentence `key`, with its `player` and `cards` fields, once for each seat in `holders`."""
    return join_messages(
        *(
            format_sentence(
                key, player=format_seat_name(seat, snapshot), cards=format_cards_in_half_suit(cards, half_suit)
            )
            for seat, cards in group_by_holder(holders, snapshot).items()
        )
    )


def group_by_holder(holders: Mapping[Card, Seat], snapshot: SeatSnapshot) -> dict[Seat, list[Card]]:
    """Invert `holders`. Cards are in deck order, and seats in the order of their first card."""
    holdings: dict[Seat, list[Card]] = {}
    for card in snapshot.rules.deck.sort_cards(holders):
        holdings.setdefault(holders[card], []).append(card)
    return holdings


def format_turn_prompt(snapshot: SeatSnapshot, event: Event | None = None) -> Message | None:
    """Return the prompt for the listener's move, or None if they have no choice to make."""
    board, seat = snapshot.board, snapshot.seat
    complete_claim = find_claim_in_hand(seat, board, snapshot.hand)
    if board.finished or board.actor != seat or (complete_claim and snapshot.rules.instant_claim):
        return None
    if len(board.pass_targets) == 1:
        return None
    if board.pass_targets:
        key = "events.prompt.pass" if board.chooser is None else "events.prompt.choose"
        message = format_sentence(key, players=format_seat_names(board.pass_targets, snapshot, "or"))
    elif board.is_asking_over:
        remaining = format_list(format_half_suit(half) for half in board.remaining_half_suits)
        message = format_sentence("events.prompt.claim_rest", half_suits=remaining)
    elif not list_askable_cards(board, snapshot.hand):
        message = format_sentence("events.prompt.must_claim")
    elif isinstance(event, Asked) and event.hit:
        return _format_hit_prompt(event.ask.card, snapshot)
    else:
        message = format_sentence("events.prompt.turn")
    return message.attach_cue(SoundCue.TURN)


def format_result(snapshot: SeatSnapshot) -> Message:
    """Format the result of a finished deal or match."""
    board, total = snapshot.board, format_score(snapshot.total, snapshot)
    if board.resigned is not None:
        outcome = "won" if snapshot.winner == get_team(snapshot.seat) else "lost"
        ending = format_sentence(f"events.game.conceded.{outcome}", score=total)
        return join_messages(format_seat_sentence("events.resigned", board.resigned, snapshot), ending)
    ours, theirs = get_relative_score(board.score, snapshot)
    early = format_sentence(f"events.early.{'us' if ours > theirs else 'them'}")
    return join_messages(early if any(board.counts) else None, _format_match_status(snapshot, total))


def _format_match_status(snapshot: SeatSnapshot, total: Message) -> Message:
    ours, theirs = get_relative_score(snapshot.total, snapshot)
    if snapshot.match_over:
        outcome = "won" if ours > theirs else "lost" if ours < theirs else "drawn"
        return format_sentence(f"events.game.{outcome}", score=total)
    target = snapshot.rules.target_score
    if target is None or ours >= target:
        return format_sentence("events.game.extra_hand", score=total)
    return format_sentence("events.game.goes_on", score=total, target=format_number(target))


def _format_hit_prompt(card: Card, snapshot: SeatSnapshot) -> Message:
    deck = snapshot.rules.deck
    half_suit = deck.half_suit_by_card[card]
    is_complete = snapshot.hand.issuperset(deck.half_suits[half_suit])
    return join_messages(
        format_sentence("events.prompt.whole", half_suit=format_half_suit(half_suit)) if is_complete else None,
        format_sentence("events.prompt.again"),
    )


def _format_claim(claimed: Claimed, previous_board: Board, snapshot: SeatSnapshot) -> Message:
    claim = claimed.claim
    scorer = snapshot.board.won[-1][1]
    side = "nobody" if scorer is None else "us" if scorer == get_team(snapshot.seat) else "them"
    is_own_claim = claim.by == snapshot.seat
    fields = {"half_suit": format_half_suit(claim.half_suit), "score": format_score(snapshot.board.score, snapshot)}
    outcome = "right" if claimed.right else "forfeit" if scorer is None else "wrong"
    shown = None if is_own_claim and claimed.right else format_card_holders(claimed.shown, claim.half_suit, snapshot)
    message = join_messages(
        format_seat_sentence(f"events.claim.{outcome}", claim.by, snapshot, **fields),
        shown,
        format_seat_sentence(f"events.scored.{side}", claim.by, snapshot, **fields),
        _format_bonus(snapshot),
        _format_penalty(claim.by, previous_board, snapshot),
        format_sentence("events.new_score", score=fields["score"].to_capitalized()),
        _format_lost_turn(previous_board, snapshot),
    )
    return message.attach_cue(SoundCue.CLAIM_WON if side == "us" else SoundCue.CLAIM_LOST)


def _format_penalty(claimer: Seat, previous_board: Board, snapshot: SeatSnapshot) -> Message | None:
    if snapshot.board.penalties == previous_board.penalties:
        return None
    side = "us" if get_team(claimer) == get_team(snapshot.seat) else "them"
    return format_sentence(f"events.penalty.{side}")


def _format_lost_turn(previous_board: Board, snapshot: SeatSnapshot) -> Message | None:
    board = snapshot.board
    if board.turn == previous_board.turn or board.finished:
        return None
    return format_sentence("events.turn_lost", player=format_seat_name(board.turn, snapshot))


def _format_bonus(snapshot: SeatSnapshot) -> Message | None:
    board = snapshot.board
    scored = [team for _, team in board.won if team is not None]
    is_first = len(scored) == 1 and board.won[-1][1] is not None
    if board.bonus_team is None or (snapshot.rules.bonus == "first" and not is_first):
        return None
    side = "us" if board.bonus_team == get_team(snapshot.seat) else "them"
    return format_sentence(f"events.bonus.{side}")


def format_pass(move: Pass, snapshot: SeatSnapshot) -> Message:
    key = "events.keeps" if move.to == move.by else "events.passes"
    return format_seat_sentence(key, move.by, snapshot, to=format_seat_name(move.to, snapshot))


def _format_consequences(previous_board: Board, snapshot: SeatSnapshot) -> list[Message]:
    board = snapshot.board
    if board.finished:
        return []
    reduced_seats = [seat for seat in board.seats if board.counts[seat] < previous_board.counts[seat]]
    messages = [
        format_seat_sentence("events.last_card", seat, snapshot)
        for seat in reduced_seats
        if board.counts[seat] == 1 and snapshot.rules.announce_last_card
    ]
    match [seat for seat in reduced_seats if not board.counts[seat]]:
        case [seat]:
            messages.append(format_seat_sentence("events.out", seat, snapshot))
        case [_, *_] as seats:
            messages.append(format_sentence("events.out.several", players=format_seat_names(seats, snapshot)))
    was_involved = snapshot.seat in reduced_seats or previous_board.actor == snapshot.seat
    if board.is_asking_over and not previous_board.is_asking_over:
        messages.append(format_sentence("events.asking_over"))
    elif was_involved and not snapshot.hand and board.actor != snapshot.seat:
        messages.append(format_sentence("events.may_skip"))
    return messages


def format_move_log(view: View, snapshot: SeatSnapshot) -> Message:
    lines = (
        format_phrase("answers.log.line", number=number, move=format_past_event(event, snapshot))
        for number, event in enumerate(view.events, 1)
    )
    return replace(join_messages(*lines, separator="\n"), print_only=True)


def format_past_event(event: Event, snapshot: SeatSnapshot) -> Message:
    """Format `event` in the past tense."""
    if isinstance(event, Asked):
        return format_question(event, snapshot, "answers.last_question")
    if isinstance(event, Claimed):
        claim = event.claim
        outcome = format_sentence(
            "answers.log.right" if event.right else "answers.log.wrong",
            player=format_seat_name(claim.by, snapshot),
            half_suit=format_half_suit(claim.half_suit),
        )
        return join_messages(outcome, format_card_holders(event.shown, claim.half_suit, snapshot))
    return format_pass(event, snapshot)
