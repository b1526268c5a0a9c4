"""`voice-literature drill`: memory practice."""

import argparse
from functools import partial

from voice_literature.app.drills import DrillPlan, run_drill, start_full_deal_drill, start_survival_drill
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments, get_practice_flag_help, make_integer_parser
from voice_literature.errors import PlayerError
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.difficulty import MAX_ASKS, MIN_ASKS, DrillKind

MAX_MINUTES = 600
MAX_QUESTIONS = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    length = parser.add_mutually_exclusive_group()
    minutes, questions = make_integer_parser(1, MAX_MINUTES), make_integer_parser(1, MAX_QUESTIONS)
    length.add_argument("--minutes", type=minutes, metavar="N", help=get_practice_flag_help("minutes"))
    length.add_argument("--questions", type=questions, metavar="N", help=get_practice_flag_help("questions"))
    length.add_argument("--survival", action="store_true", help=get_practice_flag_help("survival"))
    length.add_argument("--whole-deal", action="store_true", help=get_practice_flag_help("whole_deal"))
    kinds = [kind.value for kind in DrillKind]
    parser.add_argument("--kind", type=str.lower, choices=kinds, help=get_practice_flag_help("kind"))
    asks = make_integer_parser(MIN_ASKS, MAX_ASKS)
    parser.add_argument("--asks", type=asks, metavar="N", help=get_practice_flag_help("asks"))
    parser.add_argument("--seed", type=int, metavar="N", help=get_practice_flag_help("seed"))
    add_ui_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.survival or arguments.whole_deal:
        if arguments.kind or arguments.asks:
            raise PlayerError(get_practice_flag_help("mixed"))
        drill = start_survival_drill if arguments.survival else start_full_deal_drill
        return run_app(arguments, lambda app: drill(app, Intent(IntentKind.DRILL), arguments.seed))
    kind = DrillKind(arguments.kind) if arguments.kind else None
    plan = DrillPlan(arguments.minutes, arguments.questions, kind, arguments.asks, arguments.seed)
    return run_app(arguments, partial(run_drill, plan=plan))
