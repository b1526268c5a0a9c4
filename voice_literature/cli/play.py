"""`voice-literature play`: starts or resumes a game, bypassing the menu."""

import argparse
from pathlib import Path

from voice_literature.cli.game_flags import add_setup_arguments, play_from_flags
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments, get_flag_help


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--game", type=Path, metavar="FILE", help=get_flag_help("game"))
    add_ui_arguments(parser)
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_app(arguments, lambda app: play_from_flags(app, arguments))
