"""`voice-literature hear`: prints the intents recognized from the microphone, files or text."""

import argparse
import io
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, cast

from voice_literature.dialogue.events import TextEntered
from voice_literature.dialogue.name_warnings import check_player_names
from voice_literature.errors import PlayerError
from voice_literature.frontends.terminal.keyboard import iter_piped_lines
from voice_literature.nlg.hearing_reports import describe_hearing, serialize_hearing
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Context, Hearing
from voice_literature.nlu.scoring import create_rejected_hearing
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.names import InvalidNameError, assign_seat_names, sanitize_text
from voice_literature.rules.ruleset import TABLE_SIZES
from voice_literature.storage.models import find_model
from voice_literature.storage.settings_file import SettingsFile

if TYPE_CHECKING:
    from voice_literature.audio.asr.transcriber import Transcriber
    from voice_literature.audio.samples import Pcm

DEFAULT_PLAYER_COUNT = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def get_help(name: str) -> str:
        return format_phrase(f"hearing.help.{name}").full

    parser.add_argument("files", nargs="*", metavar="FILE", help=get_help("files"))
    parser.add_argument("--text", action="store_true", help=get_help("text"))
    parser.add_argument("--names", default="", help=get_help("names"))
    parser.add_argument("--json", action="store_true", help=get_help("json"))
    parser.add_argument("--model", type=Path, metavar="FOLDER", help=get_help("model"))


def run(arguments: argparse.Namespace) -> int:
    context = Context(LOCAL_TABLE_TOPICS, _parse_names(arguments.names))

    def print_hearings(hearings: Iterable[Hearing], file: str | None = None) -> None:
        for hearing in hearings:
            if arguments.json:
                print(json.dumps({"file": file} | serialize_hearing(hearing, context)), flush=True)
            else:
                heading = f"{sanitize_text(file)}: " if file else ""
                print(heading + describe_hearing(hearing, context).full, flush=True)

    if arguments.text:
        if arguments.files:
            raise PlayerError(format_sentence("hearing.text_or_files").full)
        _print_warnings(warning.full for warning in check_player_names(context.names))
        print_hearings(_parse_stdin(context))
        return 0
    settings, _ = SettingsFile().load_settings()
    transcriber = _create_transcriber(find_model(arguments.model, settings.model), context)
    if not arguments.files:
        from voice_literature.audio.devices.microphone import stream_microphone

        _print_warnings([format_sentence("hearing.listening").full])
        print_hearings(_transcribe_blocks(transcriber, stream_microphone(settings.microphone)))
    status = 0
    for file in arguments.files:
        try:
            print_hearings(_transcribe_file(transcriber, Path(file)), file)
        except PlayerError as error:
            _print_warnings([str(error)])
            status = 1
    return status


def _parse_names(names_csv: str) -> tuple[str, ...]:
    names = names_csv.split(",") if names_csv else []
    seat_count = next((size for size in TABLE_SIZES if size > max(len(names), DEFAULT_PLAYER_COUNT - 1)), 0)
    if not seat_count:
        raise PlayerError(format_sentence("hearing.too_many_names", most=max(TABLE_SIZES) - 1).full)
    try:
        return assign_seat_names(seat_count, [name.strip() for name in names])
    except InvalidNameError as error:
        raise PlayerError(format_sentence("hearing.bad_names", cause=error).full) from None


def _parse_stdin(context: Context) -> Iterator[Hearing]:
    for event in iter_piped_lines(cast(io.BufferedReader, sys.stdin.buffer)):
        yield understand_typed(event.text if isinstance(event, TextEntered) else "", context)


def _create_transcriber(model: Path | None, context: Context) -> Transcriber:
    if model is None:
        raise PlayerError(format_sentence("hearing.no_model").full)
    from voice_literature.audio.asr.transcriber import Transcriber

    transcriber = Transcriber(model)
    transcriber.listen_for(context)
    _print_warnings(warning.full for warning in transcriber.check_player_names(context.names))
    return transcriber


def _transcribe_blocks(transcriber: Transcriber, blocks: Iterable[Pcm]) -> Iterator[Hearing]:
    """Yield the hearings in `blocks`, skipping non-speech sounds such as a knock."""
    transcriber.reset()
    for block in blocks:
        yield from (hearing for hearing in transcriber.feed(block) if hearing.text)
    yield from (hearing for hearing in transcriber.flush() if hearing.text)


def _transcribe_file(transcriber: Transcriber, path: Path) -> Iterator[Hearing]:
    from voice_literature.audio.audio_files import sound_blocks

    hearings = _transcribe_blocks(transcriber, sound_blocks(path))
    yield next(hearings, create_rejected_hearing(""))
    yield from hearings


def _print_warnings(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)
