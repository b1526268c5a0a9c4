"""The current settings: a change is applied immediately and then persisted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message
from voice_literature.settings.schema import Settings

type SettingsListener = Callable[[Settings, Settings], None]
"""Called with the old settings and the new."""


class SettingsStore:
    def __init__(self, settings: Settings, save: SettingsListener = lambda old, new: None) -> None:
        self.settings = settings
        self._save = save
        self._listeners: list[SettingsListener] = []
        self._has_reported_failure = False
        self.validators: list[Callable[[Settings], Message | None]] = []
        """Each returns the reason to refuse new settings, or None."""

    def commit_settings(self, settings: Settings) -> Message | None:
        """Apply and persist `settings`. Return an error message on the first save failure only."""
        old = self.settings
        self.apply_settings(settings)
        try:
            self._save(old, settings)
        except PlayerError as error:
            if not self._has_reported_failure:
                self._has_reported_failure = True
                return Message.from_text(str(error))
        return None

    def apply_settings(self, settings: Settings) -> None:
        """Apply `settings` without persisting them."""
        old, self.settings = self.settings, settings
        for listener in self._listeners:
            listener(old, settings)

    def add_listener(self, listener: SettingsListener) -> None:
        self._listeners.append(listener)

    @contextmanager
    def use_listener(self, listener: SettingsListener) -> Iterator[None]:
        self.add_listener(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)
