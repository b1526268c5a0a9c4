"""`voice-literature progress`: prints practice statistics as sentences or CSV."""

import argparse
from pathlib import Path

from voice_literature.cli.parsing import get_practice_flag_help
from voice_literature.practice.progress.csv_export import format_progress_csv
from voice_literature.practice.progress.summary import format_progress_report
from voice_literature.storage.exports import export_text
from voice_literature.storage.progress import ProgressStore

STANDARD_OUTPUT = Path("-")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--csv", nargs="?", const=STANDARD_OUTPUT, type=Path, metavar="FILE", help=get_practice_flag_help("csv")
    )
    # --text has no effect here, but is accepted for players who pass it to every command.
    parser.add_argument("--text", action="store_true", help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    progress = ProgressStore().read()
    if arguments.csv is None:
        print(format_progress_report(progress).full)
    elif arguments.csv == STANDARD_OUTPUT:
        print(format_progress_csv(progress), end="")
    else:
        print(export_text(arguments.csv, format_progress_csv(progress)).full)
    return 0
