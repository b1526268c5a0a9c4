"""A guest's secrets: the join code, of words to say or type, and the token with which a device proves its seat."""

import hashlib
import re
import secrets

from voice_literature.nlu.grammar import list_slot_values
from voice_literature.rules.names import sanitize_text

CODE_WORD_COUNT = 3
MAX_INPUT_LENGTH = 200


def generate_join_code() -> str:
    return " ".join(secrets.SystemRandom().sample(list_slot_values("code_word"), CODE_WORD_COUNT))


def normalize_join_code(text: str) -> str:
    """Normalize the case, spacing and punctuation of `text` for comparison."""
    words = re.findall(r"[^\W_]+", sanitize_text(text[:MAX_INPUT_LENGTH]).lower())
    return " ".join(words[2:] if words[:2] == ["join", "code"] else words)


def generate_seat_token() -> str:
    return secrets.token_hex(32)


def hash_token(token: str) -> str:
    """Return the digest that the host stores instead of the hexadecimal `token`."""
    return hashlib.sha256(bytes.fromhex(token)).hexdigest()
