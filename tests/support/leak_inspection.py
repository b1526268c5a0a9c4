"""Check every message sent to a guest against the actual game, for information leaks."""

import json
import re

from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import get_move
from voice_literature.rules.notation import serialize_event
from voice_literature.rules.record import serialize_match

CARD_PATTERN = re.compile(r'"((?:[2-9JQKA]|10)[HSCD]|RJ|BJ)"')
ALLOWED_FIELDS = {
    "KeyShare": {"key_share", "proof"},
    "Disconnected": {"reason", "retry_after"},
    "Queued": {"status"},
    "RosterChanged": {"roster"},
    "GameState": {
        "sequence_number",
        "hand",
        "counts",
        "turn",
        "chooser",
        "won",
        "last_question",
        "deal_index",
        "penalties",
        "total",
    },
    "MovePlayed": {"sequence_number", "event"},
    "DealFinished": {"index", "deal", "notes"},
    "RunnerIdle": {"sequence_number"},
    "MoveNotPlayed": {"sequence_number", "is_illegal"},
    "SeatBlocking": {"seat"},
    "CommandResult": {"rejection"},
}


def assert_no_leaks(frames, match, seat, secrets=()):
    """Fail on a hidden card, an older question, one of `secrets`, or an unknown field."""
    states = dict(enumerate(_iter_seat_states(match, seat), 1))
    messages = [json.loads(frame)["body"] for frame in frames]
    latest = 0
    for index, (frame, message) in enumerate(zip(frames, messages, strict=True)):
        kind = message["type"]
        assert message.keys() - {"type"} <= ALLOWED_FIELDS[kind], frame
        assert not any(str(secret) in frame for secret in secrets), frame
        allowed = set()
        if kind in ("GameState", "MovePlayed"):
            state = states[message["sequence_number"]]
            assert message["sequence_number"] >= latest + (kind == "MovePlayed"), f"Stale update: {frame}"
            latest = message["sequence_number"]
        if kind == "GameState":
            assert (set(message["hand"]), message["last_question"]) == (state["hand"], state["last"]), frame
            allowed = state["hand"] | _find_card_codes(state["last"])
        elif kind == "MovePlayed":
            assert message["event"] == state["event"], frame
            allowed = _find_card_codes(state["event"])
        elif kind == "DealFinished":
            next_update = next((later for later in messages[index:] if later["type"] in ("GameState", "MovePlayed")), 0)
            assert not next_update or states[next_update["sequence_number"]]["over"] > message["index"], (
                "Deal sent before its end"
            )
            assert message["deal"] == serialize_match(match)["deals"][message["index"]]
            assert message["notes"].keys() <= {"replayed", "first_result"}, frame
            continue
        assert set(CARD_PATTERN.findall(frame)) <= allowed, frame
    return messages


def _iter_seat_states(match, seat):
    for index, recorded_deal in enumerate(match.deals):
        deal = Deal(match.rules, recorded_deal.dealt, recorded_deal.initial_board.turn)
        for event in (None, *recorded_deal.events):
            if event:
                deal.play(get_move(event))
            yield {
                "hand": {card.code for card in deal.hands[seat]},
                "last": deal.last_question and serialize_event(deal.last_question),
                "event": event and serialize_event(event),
                "over": index + deal.finished,
            }


def _find_card_codes(data):
    return set(CARD_PATTERN.findall(json.dumps(data)))
