"""`voice-literature` without a subcommand: first-run setup, then the main menu."""

import argparse
from functools import partial

from voice_literature.app.first_run import run_initial_setup
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments, get_flag_help
from voice_literature.nlg.messages import format_sentence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_ui_arguments(parser)
    parser.add_argument("--version", action="store_true", help=get_flag_help("version"))


def run(arguments: argparse.Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version

        print(format_sentence("commands.version", version=version("voice-literature")).full)
        return 0
    return run_app(arguments, partial(run_initial_setup, in_terminal=True), greeting=format_sentence("menu.title"))
