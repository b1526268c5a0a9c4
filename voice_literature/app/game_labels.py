"""Spoken labels for the games in a list."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from voice_literature.nlg.announcements import format_score
from voice_literature.nlg.messages import Message, format_phrase
from voice_literature.rules.match import Match
from voice_literature.rules.moves import get_team
from voice_literature.rules.ruleset import find_preset_name
from voice_literature.rules.view import SeatSnapshot
from voice_literature.storage.saved_games import get_modified_time


def describe_games(matches: Mapping[Path, Match]) -> dict[Path, Message]:
    """Label each game, adding the seconds to its time where two labels would be the same."""
    labels = {path: _describe_game(path, match, "%H:%M") for path, match in matches.items()}
    label_counts = Counter(label.full for label in labels.values())
    return {
        path: label if label_counts[label.full] == 1 else _describe_game(path, matches[path], "%H:%M:%S")
        for path, label in labels.items()
    }


def _describe_game(path: Path, match: Match, time_format: str) -> Message:
    played_at, snapshot = get_modified_time(path), match.get_snapshot(0)
    preset = find_preset_name(match.rules)
    setup = format_phrase(
        "games.setup.preset" if preset else "games.setup.house",
        mode=format_phrase(f"help.mode.{match.mode}"),
        rules=(preset or "").capitalize(),
    )
    return format_phrase(
        "games.described",
        day=played_at.day,
        month=format_phrase(f"games.month.{played_at.month}"),
        time=played_at.strftime(time_format),
        setup=setup,
        players=len(match.names),
        result=format_phrase(
            f"games.result.{_get_result(snapshot)}", moves=sum(len(deal.events) for deal in match.deals)
        ),
        score=format_score(match.score, snapshot),
    )


def _get_result(snapshot: SeatSnapshot) -> str:
    if not snapshot.match_over:
        return "unfinished"
    return "drawn" if snapshot.winner is None else "won" if snapshot.winner == get_team(snapshot.seat) else "lost"
