"""`voice-literature today`: a short session targeting the player's errors."""

import argparse

from voice_literature.app.daily import run_daily_practice
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_ui_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_app(arguments, lambda app: run_daily_practice(app, Intent(IntentKind.TODAY)))
