"""Answers to the questions that a player may ask at any time.

They receive only a `SeatSnapshot`, so none can reveal an older question or a hidden card.
"""

from collections.abc import Callable, Mapping

from voice_literature.nlg import hand_answers
from voice_literature.nlg.announcements import (
    format_past_event,
    format_question,
    format_result,
    format_score,
    format_seat_name,
    format_seat_names,
    format_seat_sentence,
    format_turn_prompt,
    get_standing,
)
from voice_literature.nlg.messages import (
    Message,
    format_list,
    format_phrase,
    format_sentence,
    join_messages,
    select_plural_key,
)
from voice_literature.nlg.names import format_half_suit, format_number
from voice_literature.nlg.rule_descriptions import describe_rules, summarize_rules
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.moves import Claimed, Seat, get_team
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot


def answer_question(intent: Intent, snapshot: SeatSnapshot) -> Message | None:
    """Return the answer to `intent`, or None if it is not one of these questions."""
    formatter = _FORMATTERS.get(intent.kind)
    return formatter(intent, snapshot) if formatter else None


def format_opening(
    snapshot: SeatSnapshot, *, introduction: Message | None = None, latest_claim: Claimed | None = None
) -> Message:
    """Format the message for a player who joins or resumes a game, or starts a new deal."""
    if snapshot.board.finished:
        return format_result(snapshot)
    intent = Intent(IntentKind.HAND)  # No slot is filled, so each formatter gives its general answer.
    is_resumed = snapshot.last_question is not None or bool(snapshot.board.won)
    if is_resumed:
        parts = [
            hand_answers.format_hand(intent, snapshot),
            _format_current_score(intent, snapshot),
            _format_last_question(intent, snapshot),
        ]
        parts += [format_past_event(latest_claim, snapshot)] if latest_claim else []
    elif snapshot.deal:
        parts = [format_sentence("answers.deal", number=format_number(snapshot.deal + 1))]
        parts.append(hand_answers.format_hand(intent, snapshot))
    else:
        mode = format_sentence("answers.practice") if snapshot.mode is Mode.PRACTICE else None
        parts = [join_messages(summarize_rules(snapshot.rules), mode, introduction or _format_teams(intent, snapshot))]
        parts.append(hand_answers.format_hand(intent, snapshot))
    return join_messages(*parts, _format_turn(intent, snapshot), separator="\n")


def format_active_players(snapshot: SeatSnapshot) -> Message:
    empty_seats = [seat for seat in snapshot.board.seats if snapshot.get_card_count(seat) == 0]
    if not empty_seats:
        return format_sentence("answers.all_in")
    if not (active_seats := [seat for seat in snapshot.board.seats if seat not in empty_seats]):
        return format_sentence("refusals.deal_over")
    return format_sentence(
        "answers.still_in", left=format_seat_names(active_seats, snapshot), out=format_seat_names(empty_seats, snapshot)
    )


def format_last_claim(claimed: Claimed | None, snapshot: SeatSnapshot) -> Message:
    """Format `claimed`, the latest claim if no question followed it. If None, give only the winner."""
    if claimed:
        return join_messages(
            format_past_event(claimed, snapshot), _format_current_score(Intent(IntentKind.SCORE), snapshot)
        )
    if not snapshot.board.won:
        return format_sentence("answers.no_claim")
    half_suit, team = snapshot.board.won[-1]
    side = "forfeited" if team is None else "ours" if team == get_team(snapshot.seat) else "theirs"
    won = format_sentence(f"answers.half_suits.{side}", half_suits=format_half_suit(half_suit))
    return join_messages(won, format_sentence("answers.claim_too_old"))


def _format_targets(intent: Intent, snapshot: SeatSnapshot) -> Message:
    opponents = snapshot.board.get_opponents_with_cards(snapshot.seat)
    if not opponents:
        return format_sentence("refusals.asking_over")
    return format_sentence("answers.targets", players=format_seat_names(opponents, snapshot, "or"))


def _format_last_question(intent: Intent, snapshot: SeatSnapshot) -> Message:
    if snapshot.last_question is None:
        return format_sentence("answers.no_question")
    return format_question(snapshot.last_question, snapshot, "answers.last_question")


def _format_counts(intent: Intent, snapshot: SeatSnapshot) -> Message:
    if snapshot.rules.hidden_counts and intent.player != snapshot.seat:
        return _format_hidden_counts(intent.player, snapshot)
    counts = [format_number(count) if count else format_phrase("answers.none") for count in snapshot.board.counts]
    if intent.player is not None:
        return format_seat_sentence("answers.count", intent.player, snapshot, count=counts[intent.player])
    ours = sorted(snapshot.board.get_team_seats(snapshot.seat), key=lambda seat: seat != snapshot.seat)
    sides = (
        join_messages(
            *(format_phrase("answers.counted", player=format_seat_name(s, snapshot), count=counts[s]) for s in side),
            separator=", ",
        )
        for side in (ours, snapshot.board.get_team_seats(snapshot.seat + 1))
    )
    return join_messages(*(format_sentence("answers.side", counts=side) for side in sides))


def _format_hidden_counts(player: Seat | None, snapshot: SeatSnapshot) -> Message:
    hidden = format_sentence("answers.counts_hidden")
    if player is None:
        own = _format_counts(Intent(IntentKind.COUNTS, player=snapshot.seat), snapshot)
        return join_messages(hidden, own, format_active_players(snapshot))
    if snapshot.get_card_count(player) == 0:
        return format_seat_sentence("events.out", player, snapshot)
    return join_messages(hidden, format_sentence("answers.has_cards", player=format_seat_name(player, snapshot)))


def _format_current_score(intent: Intent, snapshot: SeatSnapshot) -> Message:
    if snapshot.board.finished:
        return format_result(snapshot)
    standing = get_standing(snapshot.board.score, snapshot)
    deal_score = format_sentence(f"answers.score.{standing}", score=format_score(snapshot.board.score, snapshot))
    total = format_sentence("answers.score.total", score=format_score(snapshot.total, snapshot))
    return join_messages(deal_score, total if snapshot.deal else None)


def _format_turn(intent: Intent, snapshot: SeatSnapshot) -> Message:
    if snapshot.board.finished:
        return format_sentence("refusals.deal_over")
    return format_turn_prompt(snapshot) or format_seat_sentence("answers.turn", snapshot.board.actor, snapshot)


def _format_teams(intent: Intent, snapshot: SeatSnapshot) -> Message:
    if intent.player is not None and intent.player != snapshot.seat:
        side = "teammate" if get_team(intent.player) == get_team(snapshot.seat) else "opponent"
        return format_sentence(f"answers.is_{side}", player=format_seat_name(intent.player, snapshot))
    teammates = [seat for seat in snapshot.board.get_team_seats(snapshot.seat) if seat != snapshot.seat]
    return join_messages(
        format_sentence(
            select_plural_key("answers.teammates", len(teammates)),
            players=format_seat_names(teammates, snapshot),
        ),
        format_sentence(
            "answers.opponents", players=format_seat_names(snapshot.board.get_team_seats(snapshot.seat + 1), snapshot)
        ),
    )


def _format_half_suits(intent: Intent, snapshot: SeatSnapshot) -> Message:
    board = snapshot.board
    if not board.won:
        return format_sentence("answers.all_left", count=format_number(len(board.remaining_half_suits)))
    teams = {"ours": get_team(snapshot.seat), "theirs": get_team(snapshot.seat + 1), "forfeited": None}
    groups = {"left": list(board.remaining_half_suits)} | {
        side: sorted(half for half, winner in board.won if winner == team) for side, team in teams.items()
    }
    return join_messages(
        *(
            format_sentence(f"answers.half_suits.{side}", half_suits=format_list(map(format_half_suit, halves)))
            for side, halves in groups.items()
            if halves
        )
    )


def _format_history_refusal(intent: Intent, snapshot: SeatSnapshot) -> Message:
    log = format_sentence("answers.see_log") if snapshot.mode is Mode.PRACTICE else None
    return join_messages(format_sentence("answers.history"), log)


def _format_peek_refusal(intent: Intent, snapshot: SeatSnapshot) -> Message:
    if intent.player == snapshot.seat:
        return hand_answers.format_hand(intent, snapshot)
    count_hint = None if snapshot.rules.hidden_counts else format_sentence("answers.may_count")
    return join_messages(format_sentence("answers.peek"), count_hint)


_FORMATTERS: Mapping[IntentKind, Callable[[Intent, SeatSnapshot], Message]] = {
    IntentKind.HAND: hand_answers.format_hand,
    IntentKind.MISSING: hand_answers.format_missing_cards,
    IntentKind.ASKABLE: hand_answers.format_askable_cards,
    IntentKind.TARGETS: _format_targets,
    IntentKind.LAST_QUESTION: _format_last_question,
    IntentKind.COUNTS: _format_counts,
    IntentKind.SCORE: _format_current_score,
    IntentKind.TURN: _format_turn,
    IntentKind.TEAMS: _format_teams,
    IntentKind.HALF_SUITS: _format_half_suits,
    IntentKind.HISTORY: _format_history_refusal,
    IntentKind.PEEK: _format_peek_refusal,
    IntentKind.RULES: lambda _, snapshot: describe_rules(snapshot.rules),
    IntentKind.VAGUE_ASK: lambda _, snapshot: format_sentence("refusals.vague"),
}
