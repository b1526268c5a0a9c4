"""Voice Literature: the card game Literature, played by voice.

`__all__` is the public API, which `docs/api.md` describes. Everything else is internal.
"""

__all__ = [
    "CANADIAN",
    "FISH",
    "LOCAL_TABLE_TOPICS",
    "STANDARD",
    "Ask",
    "Asked",
    "Board",
    "Bot",
    "Card",
    "Claim",
    "Claimed",
    "Contestant",
    "Context",
    "Deal",
    "Decision",
    "HalfSuit",
    "Hearing",
    "IllegalMoveError",
    "Intent",
    "IntentKind",
    "Level",
    "Match",
    "Mode",
    "Pass",
    "PlayerError",
    "Rules",
    "Transcriber",
    "View",
    "find_model",
    "legal_asks",
    "play_out",
    "read_record",
    "sound_blocks",
    "understand_typed",
    "write_record",
]

# Nothing is imported until it is used, so that the command starts at once.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from voice_literature.audio.asr.transcriber import Transcriber
    from voice_literature.audio.audio_files import sound_blocks
    from voice_literature.bots.arena import Contestant, play_out
    from voice_literature.bots.levels import Level
    from voice_literature.bots.policy import Bot
    from voice_literature.errors import PlayerError
    from voice_literature.nlu.intent_kinds import IntentKind
    from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Context, Decision, Hearing, Intent
    from voice_literature.nlu.understanding import understand_typed
    from voice_literature.rules.board import Board
    from voice_literature.rules.cards import Card, HalfSuit
    from voice_literature.rules.deal import Deal
    from voice_literature.rules.legality import IllegalMoveError, legal_asks
    from voice_literature.rules.match import Match
    from voice_literature.rules.moves import Ask, Asked, Claim, Claimed, Pass
    from voice_literature.rules.ruleset import CANADIAN, FISH, STANDARD, Mode, Rules
    from voice_literature.rules.view import View
    from voice_literature.storage.models import find_model
    from voice_literature.storage.records import read_record, write_record
else:
    # The lightest first, so that the rules can be had without loading NumPy or Vosk.
    _MODULES = (
        "errors", "rules.cards", "rules.moves", "rules.ruleset", "rules.legality", "rules.deal",
        "rules.match", "storage.records", "storage.models", "nlu.intents",
        "nlu.understanding", "bots.arena", "bots.policy", "audio.audio_files",
        "audio.asr.transcriber",
    )  # fmt: skip

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{name_suffix}") for name_suffix in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
