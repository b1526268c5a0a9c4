"""`voice-literature learn`: the game in seven short lessons, and seven more on good play."""

import argparse

from voice_literature.app.lessons import run_basics_course, run_strategy_course
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments, get_practice_flag_help, make_integer_parser
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.lessons.basics import LESSONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    count = len(LESSONS)
    parser.add_argument("--strategy", action="store_true", help=get_practice_flag_help("strategy"))
    parser.add_argument(
        "--lesson", type=make_integer_parser(1, count), metavar="N", help=get_practice_flag_help("lesson", count=count)
    )
    add_ui_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    run_lessons = run_strategy_course if arguments.strategy else run_basics_course
    intent = Intent(IntentKind.LEARN, number=arguments.lesson)
    return run_app(arguments, lambda app: run_lessons(app, intent))
