"""The state machine of a table: its seats, its applicants and its current match. It has no clock and does no I/O.

Invariants:
- A token digest holds at most one seat, and sees at most one seat's hand in a game.
- Only its holder, or the host, can take a seat from a person. Absence never does during a game.
- Any connected person can unblock a game by assigning a bot to each absent person's seat.
"""

import secrets
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from voice_literature.bots.levels import Level
from voice_literature.game.lineup import (
    TEAM_ROLES,
    get_bot_level,
    get_configured_level,
    shuffle_seats,
    store_changed_levels,
    store_configured_levels,
)
from voice_literature.game.side_swap import FIRST_RESULT_KEY, get_replay_metadata, mark_repeated_deal, repeat_deal
from voice_literature.multiplayer.lobby.credentials import generate_join_code
from voice_literature.multiplayer.lobby.events import DisconnectReason, GameMissed
from voice_literature.multiplayer.lobby.presence import (
    BOT_CONTROLLED,
    OFFLINE,
    PresenceTrigger,
    SeatPresence,
    get_next_presence,
)
from voice_literature.multiplayer.lobby.roster import Applicant, Invitation, Roster, SeatOccupant
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Seat
from voice_literature.rules.names import DEFAULT_NAMES, LOCAL_PLAYER_NAME
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import TABLE_SIZES
from voice_literature.settings.schema import Settings

OWNER_ID = 0
"""The person ID of a host who plays in the table's own process, and so has no token."""
SEED_BITS = 128
"""Large enough that a guest cannot brute-force the seed from their own hand."""
MAX_APPLICANTS = 24
MAX_MISSED_GAMES = 15
MAX_FORMER_TOKENS = 30


class JoinStatus(StrEnum):
    SEATED = auto()
    TABLE_FULL = auto()
    GAME_IN_PROGRESS = auto()
    AWAITING_APPROVAL = auto()


def generate_invitation() -> Invitation:
    return Invitation(generate_join_code(), secrets.token_urlsafe(16))


@dataclass
class TableState:
    """A "digest" is the SHA-256 of the token that identifies a guest's device."""

    settings: Settings
    occupants: list[SeatOccupant]
    host_id: int = OWNER_ID
    person_ids: dict[str, int] = field(default_factory=dict)
    """By digest."""
    applicants: dict[str, Applicant] = field(default_factory=dict)
    """By digest, in order of arrival."""
    match: Match | None = None
    game_id: str | None = None
    former_seats: dict[str, Seat] = field(default_factory=dict)
    """The seat that each digest has lost during the current game."""
    invitation: Invitation = field(default_factory=generate_invitation)
    former_tokens: list[str] = field(default_factory=list)
    """Expired invitation tokens. They still reach a known digest's seat, queue position or record."""
    missed_games: dict[str, GameMissed] = field(default_factory=dict)
    """By digest, until delivered."""
    announcer_id: int | None = None
    """The preferred announcer. None unless everyone is in one room."""
    is_listed: bool = False
    """Whether a club lists the invitation. A new one is not listed, so a removed guest cannot return by the list."""
    has_nearby_guest: bool = False
    """Whether a guest has ever connected from the host's network."""
    next_seed: int | None = None
    """The seed of the next game from the lobby. It is used once."""

    @staticmethod
    def create(host_name: str, settings: Settings, host_digest: str | None = None) -> TableState:
        """Return a lobby with one person. With no `host_digest`, that person is `OWNER_ID`."""
        state = TableState(settings, [])
        if host_digest:
            state.host_id = state.person_ids[host_digest] = _generate_person_id()
        state.occupants.append(SeatOccupant(host_name, SeatPresence.CONNECTED, state.host_id))
        state.apply_settings(settings)
        return state

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(occupant.name for occupant in self.occupants)

    @property
    def people(self) -> dict[int, Seat]:
        """The seat of each person ID."""
        return {
            occupant.person_id: seat for seat, occupant in enumerate(self.occupants) if occupant.person_id is not None
        }

    @property
    def is_playing(self) -> bool:
        return self.match is not None and not self.match.finished

    def is_known(self, digest: str) -> bool:
        return digest in self.person_ids or digest in self.applicants or digest in self.missed_games

    def filter_seats(self, *presences: SeatPresence) -> list[Seat]:
        return [seat for seat, occupant in enumerate(self.occupants) if occupant.presence in presences]

    def find_seat(self, name: str) -> Seat | None:
        return next((seat for seat, other in enumerate(self.names) if other.casefold() == name.casefold()), None)

    def find_applicant(self, name: str) -> str | None:
        """Return the digest of the applicant `name`."""
        return next(
            (key for key, applicant in self.applicants.items() if applicant.name.casefold() == name.casefold()), None
        )

    def get_join_status(self, digest: str) -> JoinStatus | None:
        """Return None if `digest` has neither a seat nor a pending application."""
        if digest in self.person_ids:
            return JoinStatus.SEATED
        if digest not in self.applicants:
            return None
        if self.applicants[digest].holder_id is not None:
            return JoinStatus.AWAITING_APPROVAL
        return JoinStatus.GAME_IN_PROGRESS if self.match else JoinStatus.TABLE_FULL

    def build_roster(self, seat: Seat) -> Roster:
        match, host_seat = self.match, self.people[self.host_id]
        game, notes = match or self.settings, get_replay_metadata(match) if match else {}
        return Roster(
            seat=seat,
            host_seat=host_seat,
            occupants=tuple(self.occupants),
            rules=game.rules,
            mode=game.mode,
            levels=(self._get_team_level(0), self._get_team_level(1)),
            seat_levels=tuple(map(self._get_seat_level, range(len(self.occupants)))),
            game_id=self.game_id,
            is_playing=self.is_playing,
            allows_chat=self.settings.chat,
            announcer_seat=self._find_announcer_seat(),
            applicants=tuple(self.applicants.values()) if seat == host_seat else (),
            invitation=self.invitation if seat == host_seat else None,
            replay="swapped" if FIRST_RESULT_KEY in notes else "same" if notes else None,
            is_listed=self.is_listed,
            has_nearby_guest=self.has_nearby_guest and seat == host_seat,
        )

    def handle_trigger(self, seat: Seat, trigger: PresenceTrigger) -> bool:
        """Advance the presence of `seat`. Return whether it changed."""
        occupant = self.occupants[seat]
        self.occupants[seat] = replace(occupant, presence=get_next_presence(occupant.presence, trigger))
        return self.occupants[seat] != occupant

    def add_applicant(self, digest: str, name: str) -> DisconnectReason | None:
        """Seat or queue `digest`, unless it already is. An empty `name` takes a bot's.

        A seated guest's name makes this a request for that seat. Return the reason for a rejection.
        """
        if self.get_join_status(digest):
            return None
        seat, rival = self.find_seat(name), self.find_applicant(name) if name else None
        holder_id = None if seat is None else self.occupants[seat].person_id
        is_reserved = holder_id == OWNER_ID or name.casefold() == LOCAL_PLAYER_NAME.casefold()
        has_seen_other_hand = holder_id is not None and self.former_seats.get(digest, seat) != seat
        if is_reserved or has_seen_other_hand or (rival and self.applicants[rival].is_connected):
            return DisconnectReason.NAME_TAKEN
        if not rival and len(self.applicants) >= MAX_APPLICANTS:
            rival = next((key for key, applicant in self.applicants.items() if not applicant.is_connected), None)
            if rival is None:
                return DisconnectReason.QUEUE_FULL
        self.applicants.pop(rival or "", None)
        if not name and (self.match or not self.filter_seats(SeatPresence.BOT)):
            name = self._generate_name()
        elif seat is not None and holder_id is not None:
            name = self.names[seat]
        self.applicants[digest] = Applicant(name, holder_id, has_seen_hand=digest in self.former_seats)
        self._seat_applicants()
        return None

    def set_applicant_connected(self, digest: str, is_connected: bool) -> None:
        """A disconnected applicant keeps their position in the queue, but is not seated."""
        if digest in self.applicants:
            self.applicants[digest] = replace(self.applicants[digest], is_connected=is_connected)
            self._seat_applicants()

    def transfer_seat(self, digest: str) -> None:
        """Approve the seat request of the applicant `digest`, and revoke the holder's token."""
        holder_id = self.applicants.pop(digest).holder_id
        assert holder_id is not None
        self._revoke_token(self.people[holder_id])
        self.person_ids[digest] = holder_id

    def reassign_seat(self, seat: Seat, digest: str) -> None:
        """Give `seat` to the applicant `digest` in mid-game. Its holder is queued for the next game."""
        name, former_digests = self.occupants[seat].name, self._list_digests(seat)
        self.release_seat(seat)
        self._seat_applicant(seat, digest)
        for former_digest in former_digests:
            if self.find_applicant(name) is None:
                self.applicants[former_digest] = Applicant(name, is_connected=False, has_seen_hand=True)

    def release_seat(self, seat: Seat) -> None:
        """Give `seat` to a bot permanently. During a game the seat keeps its name."""
        occupant = self.occupants[seat]
        self._revoke_token(seat)
        self.occupants[seat] = SeatOccupant(occupant.name if self.match else self._generate_name())
        for digest, applicant in self.applicants.items():
            if applicant.holder_id == occupant.person_id:
                self.applicants[digest] = replace(applicant, holder_id=None)
        self._seat_applicants()

    def rotate_invitation(self) -> None:
        self.former_tokens = [*self.former_tokens, self.invitation.token][-MAX_FORMER_TOKENS:]
        self.invitation, self.is_listed = generate_invitation(), False

    def swap_seats(self, first: Seat, second: Seat) -> None:
        self.occupants[first], self.occupants[second] = self.occupants[second], self.occupants[first]
        self._update_host()

    def shuffle_seats(self) -> None:
        names = shuffle_seats(self.names, secrets.SystemRandom())
        self.occupants.sort(key=lambda occupant: names.index(occupant.name))

    def apply_settings(self, settings: Settings) -> None:
        """During a game, only a changed bot level takes effect immediately."""
        old_settings, self.settings = self.settings, settings
        if self.match:
            store_changed_levels(self.match, old_settings, settings)
        else:
            self._resize_table()
            self._seat_applicants()

    def start_game(self) -> None:
        seed = secrets.randbits(SEED_BITS) if self.next_seed is None else self.next_seed
        self.match = Match.begin(self.settings.rules, self.settings.mode, self.names, seed)
        self.game_id, self.next_seed = secrets.token_hex(8), None
        store_configured_levels(self.match, self.settings)

    def start_rematch(self, *, same_deal: bool, swap_sides: bool = False) -> None:
        """Start a match like the finished one. Every person keeps their seat, and applicants replace bots."""
        old_match = self.match
        assert old_match
        self._end_game()
        self._fill_bot_seats()
        self.match = Match.begin(old_match.rules, old_match.mode, self.names, secrets.randbits(SEED_BITS))
        notes = get_replay_metadata(old_match)
        self.match.metadata = {
            key: value for key, value in old_match.metadata.items() if key not in notes
        } | self.match.metadata
        if same_deal:
            self.match.deals = [repeat_deal(old_match.deal, swap_sides=swap_sides)]
            mark_repeated_deal(self.match, old_match.deal)
        self.game_id = secrets.token_hex(8)

    def return_to_lobby(self) -> None:
        """End any match. A guest who is disconnected and already replaced by a bot loses their seat."""
        self._end_game()
        for person_id in self.people.keys() - {self.host_id}:
            if self.occupants[self.people[person_id]].presence is SeatPresence.SUBSTITUTED:
                self.release_seat(self.people[person_id])
        for seat in self.people.values():
            self.handle_trigger(seat, PresenceTrigger.ENTER_LOBBY)
        self._update_host()
        self.apply_settings(self.settings)

    def disband(self) -> None:
        """Remove everyone but the host, and change the invitation. Only `missed_games` remain."""
        self.applicants.clear()
        self.return_to_lobby()
        for person_id in self.people.keys() - {self.host_id}:
            self.release_seat(self.people[person_id])
        self.rotate_invitation()

    def _end_game(self) -> None:
        match = self.match
        if match and self.game_id and (deals := [deal for deal in match.deals if deal.finished]):
            record = serialize_match(
                Match(match.rules, match.mode, match.names, deals, metadata=get_replay_metadata(match))
            )
            for seat in self.filter_seats(*OFFLINE):
                for digest in self._list_digests(seat):
                    self.missed_games.pop(digest, None)
                    self.missed_games[digest] = GameMissed(self.game_id, seat, record)
            self.missed_games = dict(list(self.missed_games.items())[-MAX_MISSED_GAMES:])
        for seat in set(self.former_seats.values()).intersection(self.filter_seats(SeatPresence.BOT)):
            self.occupants[seat] = SeatOccupant(self._generate_name())  # The bot had kept a person's name.
        self.match, self.game_id, self.former_seats = None, None, {}
        self.applicants = {
            digest: replace(applicant, has_seen_hand=False) for digest, applicant in self.applicants.items()
        }

    def _seat_applicants(self) -> None:
        if self.match is None:
            self._fill_bot_seats()
        self._update_host()

    def _fill_bot_seats(self) -> None:
        digests = [
            key for key, applicant in self.applicants.items() if applicant.is_connected and applicant.holder_id is None
        ]
        for seat, digest in zip(self.filter_seats(SeatPresence.BOT), digests, strict=False):
            self._seat_applicant(seat, digest)

    def _seat_applicant(self, seat: Seat, digest: str) -> None:
        """Replace the bot in `seat`. Another bot with the applicant's name is renamed."""
        name = self.applicants.pop(digest).name or self.occupants[seat].name
        self.person_ids[digest] = person_id = _generate_person_id()
        namesake = self.find_seat(name)
        self.occupants[seat] = SeatOccupant(name, SeatPresence.CONNECTED, person_id)
        if namesake is not None and namesake != seat:
            self.occupants[namesake] = replace(self.occupants[namesake], name=self._generate_name())
        if self.match:
            self.match.names = self.names

    def _update_host(self) -> None:
        """Pass on a departed host's role. In the lobby, rotate the host to seat 0, whose team is "teammates"."""
        if not (people := self.people):
            return
        if self.host_id not in people:
            self.host_id = min(
                people, key=lambda key: self.occupants[people[key]].presence is not SeatPresence.CONNECTED
            )
        if self.match is None:
            seat = people[self.host_id]
            self.occupants = self.occupants[seat:] + self.occupants[:seat]

    def _list_digests(self, seat: Seat) -> list[str]:
        return [digest for digest, person_id in self.person_ids.items() if person_id == self.occupants[seat].person_id]

    def _revoke_token(self, seat: Seat) -> None:
        for digest in self._list_digests(seat):
            del self.person_ids[digest]
            if self.match:
                self.former_seats[digest] = seat

    def _resize_table(self) -> None:
        """Resize to the configured player count, or to the smallest size that seats every person."""
        size = min(size for size in TABLE_SIZES if size >= max(self.settings.players, len(self.people)))
        unseated = [occupant for occupant in self.occupants[size:] if occupant.person_id is not None]
        del self.occupants[size:]
        for seat, occupant in zip(self.filter_seats(SeatPresence.BOT), unseated, strict=False):
            self.occupants[seat] = occupant
        while len(self.occupants) < size:
            self.occupants.append(SeatOccupant(self._generate_name()))

    def _generate_name(self) -> str:
        names = (*self.settings.names, *DEFAULT_NAMES, "Walter")
        unused = (name for name in names if self.find_seat(name) is None and self.find_applicant(name) is None)
        return next(unused, secrets.token_hex(4))

    def _find_announcer_seat(self) -> Seat | None:
        """Only a device that is sent the moves can announce them, so another stands in for an absent announcer."""
        if self.announcer_id is None:
            return None
        seats = self.filter_seats(SeatPresence.CONNECTED) + self.filter_seats(SeatPresence.IDLE)
        preferred_seat = self.people.get(self.announcer_id, self.people[self.host_id])
        return preferred_seat if preferred_seat in seats or not seats else seats[0]

    def _get_team_level(self, team: int) -> Level:
        """Return the level of the bots on `team` that have no individual level."""
        if self.match is None:
            return (self.settings.teammates, self.settings.opponents)[team]
        metadata = {role: self.match.metadata.get(role) for role in TEAM_ROLES}
        return get_bot_level(replace(self.match, metadata=metadata), team)

    def _get_seat_level(self, seat: Seat) -> Level | None:
        occupant = self.occupants[seat]
        if occupant.presence not in BOT_CONTROLLED:
            return None
        if self.match is None:
            return get_configured_level(self.settings, occupant.name, seat)
        return get_bot_level(self.match, seat)


def _generate_person_id() -> int:
    return secrets.randbelow(2**48) + 1
