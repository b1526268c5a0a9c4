"""The wire format. A frame is the JSON object `{"v": VERSION, "body": message}`, and `type` tags each message."""

from typing import Annotated, Any, Protocol

import msgspec
from msgspec import Meta, Raw, Struct

from voice_literature.multiplayer.limits import TokenBucket
from voice_literature.multiplayer.lobby.commands import CommandRejection, TableCommand
from voice_literature.multiplayer.lobby.events import Count, TableEvent
from voice_literature.multiplayer.lobby.roster import GameId
from voice_literature.multiplayer.lobby.state import JoinStatus
from voice_literature.rules.notation import NotationError

VERSION = 4
"""Any change to a message increments it."""
MAX_CLIENT_MESSAGE_BYTES = 16_000
"""Enough for the longest message, `ChangeSettings`."""
MAX_SERVER_MESSAGE_BYTES = 1_000_000
"""Enough for a finished deal of about 20,000 moves."""
HANDSHAKE_TIMEOUT = 10.0
"""Seconds allowed for each of the TLS handshake, the WebSocket upgrade and authentication."""
MESSAGE_BURST = 200
MESSAGES_PER_SECOND = 10
MESSAGES_PER_MOVE = 8
"""Each move adds this many tokens, so that a fast game is never mistaken for flooding."""

type Notation = dict[str, Any]
"""A move or an event, as `rules.notation` serializes it."""
SeatToken = Annotated[str, Meta(pattern=r"\A([0-9a-f]{2}){16,64}\Z")]


class Connection(Protocol):
    """One end of an ordered, reliable stream of frames."""

    def send_frame(self, frame: str) -> None:
        """Send without blocking. A peer that stops reading is eventually disconnected."""

    async def receive_frame(self) -> str | bytes:
        """Raises `ConnectionClosedError`, or `ProtocolError` for an oversized frame."""

    async def close(self) -> None:
        """Send the queued frames, then close."""

    def abort(self) -> None: ...


class ConnectionClosedError(ConnectionError):
    def __init__(self, *, is_clean: bool = False) -> None:
        super().__init__("The connection was closed." if is_clean else "The connection was lost.")
        self.is_clean = is_clean


class ProtocolError(NotationError):
    """The peer violated the protocol. The text names the invalid field, and is never displayed."""


class VersionError(ProtocolError):
    def __init__(self, peer_version: int) -> None:
        super().__init__(f"Unsupported protocol version: {peer_version}")
        self.peer_version = peer_version


class WireMessage(Struct, tag=True, omit_defaults=True):
    """The base class of the messages that exist only on the wire."""


class Progress(Struct):
    """The state that a reconnecting client already has."""

    game_id: GameId | None = None
    sequence_number: Count = 0
    deal_count: Count = 0


# Handshake


class KeyShare(WireMessage):
    """One side's SPAKE2 message. The server's also has its key confirmation."""

    key_share: bytes
    proof: bytes = b""


class JoinRequest(WireMessage):
    proof: bytes
    name: str
    token: SeatToken


class ResumeRequest(WireMessage):
    token: SeatToken
    progress: Progress


class Queued(WireMessage):
    status: JoinStatus


# From a seated client


class Ready(WireMessage):
    game_id: GameId
    sequence_number: Count


class Hold(WireMessage):
    game_id: GameId
    is_explicit: bool


class SubmitMove(WireMessage):
    game_id: GameId
    sequence_number: Count
    move: Notation


class Resign(WireMessage):
    game_id: GameId


# To a seated client


class DealHistory(Struct):
    hand: list[str]
    counts: tuple[Count, ...]
    turn: Count
    events: list[Notation]


class GameState(WireMessage):
    """One seat's hand and the public state."""

    sequence_number: Count
    hand: list[str]
    counts: tuple[Count | None, ...]
    """None where the rules hide a count."""
    turn: Count
    chooser: Count | None
    won: list[tuple[str, Annotated[int, Meta(ge=0, le=1)] | None]]
    """Each claimed half-suit, and the team that scored it."""
    last_question: Notation | None
    deal_index: Count
    total: tuple[Count, Count]
    penalties: tuple[Count, Count] = (0, 0)
    resigned: Count | None = None
    history: DealHistory | None = None
    """In Practice only."""


class MovePlayed(WireMessage):
    sequence_number: Count
    event: Notation
    state: GameState | None = None
    """With hidden counts, where the client cannot compute it."""


class MoveNotPlayed(WireMessage):
    sequence_number: Count
    is_illegal: bool


class RunnerIdle(WireMessage):
    sequence_number: Count


class SeatBlocking(WireMessage):
    seat: Count


class CommandResult(WireMessage):
    """The reply to each `TableCommand`, in order."""

    rejection: CommandRejection | None = None


type GameRequest = Ready | Hold | SubmitMove | Resign
type GameMessage = GameState | MovePlayed | MoveNotPlayed | RunnerIdle | SeatBlocking
type ClientMessage = KeyShare | JoinRequest | ResumeRequest | GameRequest | TableCommand
type ServerMessage = KeyShare | Queued | GameMessage | CommandResult | TableEvent


class _Frame(Struct):
    version: int = msgspec.field(name="v")
    body: Raw = Raw(b"null")


_FRAME_DECODER = msgspec.json.Decoder(_Frame)
_CLIENT_DECODER: msgspec.json.Decoder[ClientMessage] = msgspec.json.Decoder(ClientMessage)
_SERVER_DECODER: msgspec.json.Decoder[ServerMessage] = msgspec.json.Decoder(ServerMessage)


def encode_message(message: WireMessage | TableCommand | TableEvent) -> str:
    return msgspec.json.encode({"v": VERSION, "body": message}).decode()


def decode_client_message(frame: str | bytes) -> ClientMessage:
    return decode_frame(frame, _CLIENT_DECODER)


def decode_server_message(frame: str | bytes) -> ServerMessage:
    return decode_frame(frame, _SERVER_DECODER)


def send_message(connection: Connection, message: WireMessage | TableCommand | TableEvent) -> None:
    connection.send_frame(encode_message(message))


def create_message_limiter() -> TokenBucket:
    return TokenBucket(MESSAGES_PER_SECOND, MESSAGE_BURST)


def require_valid(condition: object, field_name: str) -> None:
    """Raise `ProtocolError` for `field_name` unless `condition` is true."""
    if not condition:
        raise ProtocolError(field_name)


def decode_frame[T](frame: str | bytes, decoder: msgspec.json.Decoder[T]) -> T:
    """Raises `VersionError` for another version's frame, and `ProtocolError` for a malformed one."""
    try:
        envelope = _FRAME_DECODER.decode(frame)
        if envelope.version != VERSION:
            raise VersionError(envelope.version)
        return decoder.decode(envelope.body)
    except (ValueError, RecursionError) as error:
        raise ProtocolError(str(error)) from None
