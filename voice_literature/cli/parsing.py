"""Command-line parsing whose help and errors are plain lines, without brackets or columns."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from voice_literature.nlg.messages import Message, format_list, format_phrase
from voice_literature.rules.names import sanitize_text


class PlainTextParser(argparse.ArgumentParser):
    def __init__(self, program: str, *, description: str | None = None, epilog: str | None = None) -> None:
        super().__init__(program, description=description, epilog=epilog)
        # This replaces argparse's "invalid int value" for every option with `type=int`.
        self.register("type", int, _parse_any_integer)

    def format_usage(self) -> str:
        return format_phrase("commands.usage", program=self.prog).full + "\n"

    def format_help(self) -> str:
        lines = [self.description or "", self.format_usage().strip()]
        for action in self._actions:
            lines += _format_action(action)
        return "\n".join(line for line in (*lines, self.epilog) if line) + "\n"

    def print_help(self, file: object = None) -> None:
        """Print help, propagating the output errors that argparse's implementation suppresses."""
        print(self.format_help(), end="")

    def error(self, message: str) -> NoReturn:
        cause = sanitize_text(message[:300]).replace("'", "").replace(" (", "; ").replace(")", "")
        print(format_phrase("commands.cannot_start", cause=cause, program=self.prog).full, file=sys.stderr)
        raise SystemExit(2)


def get_flag_help(name: str) -> str:
    return format_phrase(f"commands.help.{name}").full


def add_ui_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options shared by all interactive commands."""
    parser.add_argument("--text", action="store_true", help=get_flag_help("text"))
    parser.add_argument("--model", type=Path, metavar="FOLDER", help=get_flag_help("model"))


def add_name_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", metavar="NAME", help=get_flag_help("name"))


def make_integer_parser(low: int, high: int) -> Callable[[str], int]:
    """Return an argparse `type` for integers from `low` to `high` inclusive."""

    def parse_integer(text: str) -> int:
        if not (text.strip().isdecimal() and len(text) < 10 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(format_phrase("commands.whole_number", low=low, high=high).full)
        return int(text)

    return parse_integer


def _parse_any_integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(format_phrase("commands.any_whole_number").full) from None


def _format_action(action: argparse.Action) -> list[str]:
    if action.help == argparse.SUPPRESS:
        return []
    if isinstance(action, argparse._SubParsersAction):
        return [line for command in action._choices_actions for line in _format_action(command)]
    value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
    flags = " or ".join(flag for flag in action.option_strings if flag != "-h")
    text = (action.help or "").rstrip(".") % vars(action)
    if action.choices and not all(str(choice) in text for choice in action.choices):
        choices = format_list((Message.from_text(str(choice)) for choice in action.choices), "or")
        text = format_phrase("commands.one_of", help=text, choices=choices).full
    return [f"{f'{flags} {value}'.strip()}: {text}."]


def get_practice_flag_help(name: str, **fields: object) -> str:
    return format_phrase(f"practice.flag.{name}", **fields).full
