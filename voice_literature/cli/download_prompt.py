"""Download confirmation and progress output on the command line."""

import argparse
import sys

from voice_literature.errors import PlayerError
from voice_literature.frontends.terminal.screen import TerminalScreen
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.rules.names import sanitize_text
from voice_literature.settings.schema import Settings


def add_yes_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help=format_phrase("models.help.yes").full)


def confirm_download(offer: Message, *, is_confirmed: bool) -> None:
    """Prompt with `offer` unless `is_confirmed`. Raises `PlayerError` if declined."""
    if not is_confirmed:
        print_message(offer)
        print_message(format_sentence("models.ask"))
        # An empty line confirms only on an interactive terminal.
        accepted_answers = ("y", "yes", "") if sys.stdin and sys.stdin.isatty() else ("y", "yes")
        answer = sys.stdin.buffer.readline(100) if sys.stdin else b""
        if not answer or sanitize_text(answer.decode(errors="replace")).lower() not in accepted_answers:
            raise PlayerError(format_sentence("models.declined").full)
    print_message(format_sentence("models.downloading"))


def print_progress(percent: int) -> None:
    print_message(format_sentence("models.progress", percent=percent))


def print_message(message: Message) -> None:
    TerminalScreen().print_message(message, Settings())
