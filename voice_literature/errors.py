"""The base class of errors that are reported to the player."""


class PlayerError(Exception):
    """Invalid input or a device failure. The message states the cause and the next step."""
