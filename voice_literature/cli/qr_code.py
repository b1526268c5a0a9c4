"""Prints a URL as a QR code in the terminal."""

import sys

from voice_literature.frontends.terminal import terminal_io
from voice_literature.frontends.terminal.screen_reader import detect_screen_reader
from voice_literature.frontends.web.qr import QR_BLOCK_CHARACTERS, render_qr_lines
from voice_literature.nlg.messages import MessageStyle
from voice_literature.settings.schema import Settings

WHITE_ON_BLACK, RESET_COLORS = "\x1b[97;40m", "\x1b[0m"


def should_print_qr_code(settings: Settings) -> bool:
    """Return False for piped output, and for screen readers, which would read out every block."""
    uses_reader = settings.output == "reader" or settings.style is MessageStyle.BRAILLE
    return sys.stdout.isatty() and not uses_reader and detect_screen_reader() is None


def print_qr_code(link: str) -> None:
    """Print `link` with explicit colors, since some cameras cannot scan an inverted code."""
    if QR_BLOCK_CHARACTERS.encode(sys.stdout.encoding, "replace").count(b"?"):
        return
    has_colors = sys.stdout.isatty() and terminal_io.supports_control_sequences(sys.stdout.fileno())
    prefix, suffix = (WHITE_ON_BLACK, RESET_COLORS) if has_colors else ("", "")
    print("\n".join(f"{prefix}{line}{suffix}" for line in render_qr_lines(link)), flush=True)
