"""Turn a set-up failure into a message with its cause and the next step."""

import re
import sys
from contextlib import contextmanager
from typing import Iterator

from .paths import PROJECT_ROOT

# Patterns in the output of uv, pip, npm and the system package managers. The first match wins,
# because an installer reports a full disk or a bad certificate as a failed download too.
KNOWN_CAUSES = {
    r"No space left|not enough space on the disk|enough free space|ENOSPC|quota exceeded": (
        "The disk is full. Free some space, and try again."
    ),
    r"Permission denied|Access is denied|Read-only file system|EACCES": (
        "A file could not be written. Check that you may write to the project's folder and "
        "to your home folder, close any running copy of the game, and try again."
    ),
    r"invalid peer certificate|CERTIFICATE_VERIFY_FAILED|SELF_SIGNED_CERT|UNABLE_TO_GET_ISSUER": (
        "The download server's certificate is not trusted. Check this computer's date. Behind a "
        "proxy, add the proxy's certificate to the system's store."
    ),
    r"dns error|Temporary failure (in name|resolving)|Name or service not known|tunnel error|"
    r"Connection (refused|reset)|tcp connect error|Network is unreachable|timed out|"
    r"Failed to establish a new connection|ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT": (
        "The download server could not be reached. Check your internet connection, and try again."
    ),
    r"Could not get lock": "Another program is still installing packages. Try again later.",
    r"EBADENGINE": "This Node.js is too old. Install Node.js 26 from nodejs.org, and try again.",
    r"No interpreter found": (
        "It is not installed, and could not be downloaded. Install it from python.org, and try again."
    ),
    r"no wheels with a matching|doesn't have a source distribution or wheel|no usable wheels": (
        "A library has no build for this system. See docs/guide/installing.md for those that work."
    ),
}
MAX_QUOTE_LENGTH = 300


class SetupError(Exception):
    """A failure whose message names the cause and the next step."""


def diagnose_failure(output: str) -> str:
    """Name the cause in an installer's `output`, or quote its error if the cause is not known."""
    for pattern, message in KNOWN_CAUSES.items():
        if re.search(pattern, output, re.IGNORECASE):
            return message
    # uv draws its chain of causes with box characters, which a screen reader would name.
    lines = re.sub("[\u00d7\u2500-\u25ff]", "", output).strip().splitlines()
    if not lines:
        return "The installer gave no reason."
    error_indices = (i for i, line in enumerate(lines) if re.match(r"(?i)\s*(error|E):", line))
    quote = " ".join(" ".join(lines[next(error_indices, 0) :]).split())
    return f"The installer said: {quote[:MAX_QUOTE_LENGTH]}"


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Exit with a message instead of a traceback."""
    try:
        yield
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Set-up failed: {error.strerror}: {error.filename or PROJECT_ROOT}")
    except KeyboardInterrupt:
        print("Stopped. Run the same command to go on.", file=sys.stderr)
        sys.exit(130)
