"""`voice-literature puzzles`: rated puzzles."""

import argparse

from voice_literature.app.drills import start_puzzles
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments, get_practice_flag_help, make_integer_parser
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent

MAX_PUZZLES = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    count = make_integer_parser(1, MAX_PUZZLES)
    parser.add_argument("--count", type=count, metavar="N", help=get_practice_flag_help("count"))
    parser.add_argument("--seed", type=int, metavar="N", help=get_practice_flag_help("puzzle_seed"))
    add_ui_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    intent = Intent(IntentKind.PUZZLES, number=arguments.count)
    return run_app(arguments, lambda app: start_puzzles(app, intent, arguments.seed))
