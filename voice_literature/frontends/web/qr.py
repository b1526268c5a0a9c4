"""Render a link as a QR code."""

import io

QR_BLOCK_CHARACTERS = "▀▄█"


def render_qr_data_uri(link: str) -> str:
    """Return an SVG that is always black on white, since some cameras read no other colors."""
    import segno  # Imported on use, since it would slow the standalone app's start.

    return segno.make_qr(link).svg_data_uri(scale=6, light="white")


def render_qr_lines(link: str) -> list[str]:
    """Return lines of `QR_BLOCK_CHARACTERS`, which represent the light modules."""
    import segno

    buffer = io.StringIO()
    segno.make_qr(link).terminal(buffer, border=2, compact=True)
    return buffer.getvalue().splitlines()
