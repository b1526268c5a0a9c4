"""Audio device errors."""

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message


class DeviceError(PlayerError):
    def __init__(self, message: Message) -> None:
        super().__init__(message.full)
        self.message = message
