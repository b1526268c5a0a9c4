"""A browser guest's settings, which are stored in a cookie and never on the host."""

import contextlib
from urllib.parse import parse_qsl, unquote, urlencode

from aiohttp import web

from voice_literature.errors import PlayerError
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.settings.schema import Settings

SETTINGS_COOKIE = "literature_settings"
PERSISTED_SETTINGS = (
    "output", "style", "rate", "gap", "beat", "pace", "voice_volume", "cue_volume", "mono",
    "seat_voices", "headphones", "listening", "wake_word", "confirm_moves", "warnings", "quiz",
    "longest_pause", "braille_width", "short_cards", "skipping", "skip_explained",
)  # fmt: skip
"""The settings that affect one listener only, and refer to nothing on the host's machine."""


class GuestSettings:
    def __init__(self, request: web.BaseRequest, channel: PageChannel) -> None:
        self.stored = Settings()
        self._channel = channel
        for name, value in parse_qsl(unquote(request.cookies.get(SETTINGS_COOKIE, ""))):
            with contextlib.suppress(PlayerError):
                self.stored = self.stored.apply_change(name, value) if name in PERSISTED_SETTINGS else self.stored

    def save_changes(self, old: Settings, new: Settings) -> None:
        """Store only what differs between `old` and `new`, so a temporary mute is not persisted."""
        for name in PERSISTED_SETTINGS:
            if old.get(name) != new.get(name):
                self.stored = self.stored.apply_change(name, new.get(name))
        values = {name: self.stored.get(name) for name in PERSISTED_SETTINGS}
        non_defaults = {name: value for name, value in values.items() if value != Settings().get(name)}
        self._channel.set_cookie(SETTINGS_COOKIE, urlencode(non_defaults))
