"""`voice-literature review`: reviews or exports a finished deal and its key moves."""

import argparse
import sys
from pathlib import Path

from voice_literature.app.review import open_for_review, review_match
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_ui_arguments, get_practice_flag_help
from voice_literature.nlg.messages import format_sentence
from voice_literature.practice.review.annotated_deal import AnnotatedDeal
from voice_literature.storage.exports import export_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=get_practice_flag_help("record"))
    parser.add_argument("--save", type=Path, metavar="FILE", help=get_practice_flag_help("save"))
    add_ui_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.save is None:
        return run_app(arguments, lambda app: review_match(app, open_for_review(arguments.file)))
    match = open_for_review(arguments.file)
    deals = []
    for index in range(len(match.deals)):
        if len(match.deals) > 1:
            print(format_sentence("review.saving", number=index + 1, count=len(match.deals)).full, file=sys.stderr)
        deals.append(AnnotatedDeal(match, index).as_text())
    print(export_text(arguments.save, "\n".join(deals)).full)
    return 0
