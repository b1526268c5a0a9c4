"""`voice-literature challenge`: the day's puzzle and deal."""

import argparse

from voice_literature.app.daily import run_daily_challenge
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments, get_practice_flag_help
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.daily.challenge import format_share_line
from voice_literature.storage.progress import ProgressStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--result", action="store_true", help=get_practice_flag_help("result"))
    add_ui_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.result:
        return run_app(arguments, lambda app: run_daily_challenge(app, Intent(IntentKind.CHALLENGE)))
    store = ProgressStore()
    print(format_share_line(store.read_challenge(store.get_today().isoformat())).full)
    return 0
