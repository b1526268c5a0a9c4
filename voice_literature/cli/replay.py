"""`voice-literature replay`: validates game records move by move and prints each one's state."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from voice_literature.cli.parsing import get_flag_help
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase
from voice_literature.rules.match import Match
from voice_literature.storage.files import format_path
from voice_literature.storage.records import RecordFileError, read_reviewable_record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=get_flag_help("records"))
    parser.add_argument("--json", action="store_true", help=get_flag_help("json"))


def run(arguments: argparse.Namespace) -> int:
    status = 0
    for path in arguments.files:
        try:
            match = read_reviewable_record(path)
        except PlayerError as error:
            status = 1
            print(error, file=sys.stderr)
            if arguments.json:
                print(json.dumps(_serialize_error(error)))
        else:
            print(json.dumps(_serialize_state(match)) if arguments.json else _format_state(path, match))
    return status


def _serialize_error(error: PlayerError) -> dict[str, Any]:
    deal, move = (error.deal, error.move) if isinstance(error, RecordFileError) else (None, None)
    return {"error": str(error), "deal": deal, "move": move}


def _serialize_state(match: Match) -> dict[str, Any]:
    board = match.deal.board
    return {
        "finished": match.finished,
        "score": match.score,
        "turn": None if match.finished else board.turn,
        "counts": board.counts,
    }


def _format_state(path: Path, match: Match) -> str:
    board, (ours, theirs) = match.deal.board, match.score
    counts, hidden = map(match.get_snapshot(0).get_card_count, board.seats), format_phrase("games.state.hidden").full
    state = "finished" if match.finished else "unfinished"
    return format_phrase(
        f"games.state.{state if board.resigned is None else 'resigned'}",
        player=match.names[board.resigned or 0],
        file=format_path(path),
        ours=ours,
        theirs=theirs,
        first=match.names[0],
        turn=match.names[board.turn],
        counts=", ".join(
            f"{name} {hidden if count is None else count}" for name, count in zip(match.names, counts, strict=True)
        ),
    ).full
