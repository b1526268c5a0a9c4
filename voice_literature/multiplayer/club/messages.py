"""The messages that precede the table protocol on a connection to a server."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from voice_literature.multiplayer.lobby.commands import ChangeSettings
from voice_literature.multiplayer.lobby.events import Count, Disconnected
from voice_literature.multiplayer.lobby.roster import InvitationToken
from voice_literature.multiplayer.protocol.messages import KeyShare, ResumeRequest, SeatToken, WireMessage, decode_frame
from voice_literature.rules.ruleset import Mode

CLUB_PATH, CLIENT_PATH, APP_PATH = "club", "client", "app"
"""Relative to the club's URL: the entrance page, the clients' WebSocket, and the standalone app."""
MAX_LISTED_TABLES = 100


class TableSummary(Struct, frozen=True):
    invitation_token: InvitationToken
    host_name: str
    mode: Mode
    person_count: Count
    free_seat_count: Count
    is_playing: bool


class ListTables(WireMessage):
    """The server replies with `TableList`, and closes the connection."""


class TableList(WireMessage):
    tables: Annotated[list[TableSummary], Meta(max_length=MAX_LISTED_TABLES)]


class OpenTable(WireMessage):
    token: SeatToken
    name: str
    is_listed: bool
    settings: ChangeSettings


class JoinTable(WireMessage):
    token: SeatToken
    name: str
    invitation_token: InvitationToken


type ClubRequest = ListTables | OpenTable | JoinTable | ResumeRequest

_REQUEST_DECODER: msgspec.json.Decoder[ClubRequest | KeyShare] = msgspec.json.Decoder(ClubRequest | KeyShare)
_LIST_DECODER: msgspec.json.Decoder[TableList | Disconnected] = msgspec.json.Decoder(TableList | Disconnected)


def decode_club_request(frame: str | bytes) -> ClubRequest | KeyShare:
    return decode_frame(frame, _REQUEST_DECODER)


def decode_table_list(frame: str | bytes) -> TableList | Disconnected:
    return decode_frame(frame, _LIST_DECODER)
