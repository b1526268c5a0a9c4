"""Play styles, and the named bot characters that have them. A bot with any other name has the default style."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Literal

from voice_literature.bots.levels import Level
from voice_literature.rules.cards import HalfSuit


class AskStrategy(StrEnum):
    """The tie-breaker between asks with similar scores."""

    PLAIN = auto()
    PERSISTENT = auto()
    """It stays in the half-suit of its last ask."""
    ROAMING = auto()
    """It leaves the half-suit of its last ask."""
    RETALIATING = auto()
    """It asks whoever gave it the turn."""


class MemoryBias(StrEnum):
    """The half-suits that a bounded memory drops first."""

    NEITHER = auto()
    LOW = auto()
    HIGH = auto()

    def is_forgotten(self, half_suit: HalfSuit) -> bool:
        return self is (MemoryBias.HIGH if half_suit.is_high else MemoryBias.LOW)


@dataclass(frozen=True, slots=True)
class PlayStyle:
    bold: bool = False
    """Whether it claims its team's half-suit on probable holders, without proof."""
    ask_strategy: AskStrategy = AskStrategy.PLAIN
    memory_bias: MemoryBias = MemoryBias.NEITHER
    bluff_rate: float = 0.1
    """The fraction of low-probability asks replaced by a bluff, where the rules allow it."""


DEFAULT_PLAY_STYLE = PlayStyle()


@dataclass(frozen=True, slots=True)
class CharacterVoice:
    register: Literal["high", "low"]
    semitones: float
    """The shift in pitch."""


@dataclass(frozen=True, slots=True)
class BotCharacter:
    name: str
    voice: CharacterVoice
    level: Level
    play_style: PlayStyle


_BEGINNER, _CASUAL, _STRONG, _EXPERT = Level
_PERSISTENT, _ROAMING, _RETALIATING = (AskStrategy.PERSISTENT, AskStrategy.ROAMING, AskStrategy.RETALIATING)

CHARACTERS = (
    BotCharacter("Jane", CharacterVoice("high", 1.0), _BEGINNER, PlayStyle(bold=True)),
    BotCharacter("Victor", CharacterVoice("low", -1.5), _STRONG, PlayStyle(ask_strategy=_PERSISTENT)),
    BotCharacter("Priya", CharacterVoice("high", 2.0), _BEGINNER, PlayStyle(memory_bias=MemoryBias.LOW)),
    BotCharacter("Thomas", CharacterVoice("low", -3.0), _STRONG, PlayStyle(ask_strategy=_RETALIATING)),
    BotCharacter("Hannah", CharacterVoice("high", 3.0), _BEGINNER, PlayStyle(ask_strategy=_ROAMING)),
    BotCharacter("Oliver", CharacterVoice("low", -0.75), _CASUAL, PlayStyle(bold=True, ask_strategy=_ROAMING)),
    BotCharacter(
        "Lucy", CharacterVoice("high", 2.5), _BEGINNER, PlayStyle(memory_bias=MemoryBias.HIGH, bluff_rate=0.5)
    ),
    BotCharacter("Benjamin", CharacterVoice("low", -2.25), _CASUAL, PlayStyle(memory_bias=MemoryBias.HIGH)),
    BotCharacter("Monica", CharacterVoice("high", 1.5), _CASUAL, PlayStyle(ask_strategy=_RETALIATING, bluff_rate=0.5)),
    BotCharacter("Robert", CharacterVoice("low", -1.1), _STRONG, PlayStyle(bold=True)),
    BotCharacter("Sophia", CharacterVoice("high", 0.5), _EXPERT, PlayStyle()),
    BotCharacter("William", CharacterVoice("low", -2.6), _STRONG, PlayStyle(ask_strategy=_ROAMING, bluff_rate=0.5)),
    BotCharacter("Natalie", CharacterVoice("high", 1.75), _CASUAL, PlayStyle(ask_strategy=_PERSISTENT)),
    BotCharacter("George", CharacterVoice("low", -1.9), _BEGINNER, PlayStyle(bold=True, ask_strategy=_RETALIATING)),
    BotCharacter("Rebecca", CharacterVoice("high", 0.75), _STRONG, PlayStyle(bold=True, ask_strategy=_PERSISTENT)),
    BotCharacter("Douglas", CharacterVoice("low", -0.4), _CASUAL, PlayStyle(bold=True, memory_bias=MemoryBias.LOW)),
)
"""In the order of `DEFAULT_NAMES`, which is the seating order."""

_BY_NAME = {character.name.casefold(): character for character in CHARACTERS}


def find_character(name: str) -> BotCharacter | None:
    return _BY_NAME.get(name.strip().casefold())


def get_play_style(name: str, level: Level) -> PlayStyle:
    """Return the style of bot `name` at `level`. An expert has the default; a strong bot forgets nothing."""
    bot_character = find_character(name)
    if bot_character is None or level is Level.EXPERT:
        return PlayStyle()
    play_style = bot_character.play_style
    return replace(play_style, memory_bias=MemoryBias.NEITHER) if level is Level.STRONG else play_style
