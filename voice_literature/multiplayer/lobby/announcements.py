"""The messages that describe a `Roster`, and the changes between two."""

from collections.abc import Iterator
from dataclasses import replace

from voice_literature.game.introductions import format_bot_level
from voice_literature.multiplayer.lobby.presence import ABSENT, BLOCKING, OFFLINE, SeatPresence
from voice_literature.multiplayer.lobby.roster import Applicant, Roster, SeatOccupant
from voice_literature.nlg.messages import Message, format_list, format_sentence, join_messages, select_plural_key
from voice_literature.nlg.names import format_number, format_player_name
from voice_literature.nlg.rule_descriptions import summarize_rules
from voice_literature.rules.moves import Seat, get_team

_PRESENCE_GROUPS = {
    "here": (SeatPresence.CONNECTED,),
    "away": BLOCKING,
    "substituted": (SeatPresence.STANDBY, SeatPresence.SUBSTITUTED),
    "bot": (SeatPresence.BOT,),
}


def describe_presence(roster: Roster) -> Message:
    groups = {
        key: list(map(roster.format_seat_name, roster.filter_seats(*presences)))
        for key, presences in _PRESENCE_GROUPS.items()
    }
    groups["queued"] = [
        format_player_name(applicant.name) for applicant in roster.applicants if applicant.holder_id is None
    ]
    return join_messages(
        *(format_sentence(f"friends.roll.{key}", players=format_list(names)) for key, names in groups.items() if names),
        *(_describe_applicant(applicant, roster) for applicant in roster.seat_requests),
    )


def describe_pending_decisions(roster: Roster) -> Message | None:
    """Name the absent players who block the game and the unanswered seat requests, if any."""
    parts = [_describe_applicant(applicant, roster) for applicant in roster.seat_requests]
    if roster.is_playing and (seats := roster.filter_other_seats(*BLOCKING)):
        waiting = format_sentence("table.waiting_for", player=format_list(map(roster.format_seat_name, seats)))
        parts += [waiting, _offer_substitute(seats[0], roster)]
    return join_messages(*parts) if parts else None


def describe_teams(roster: Roster) -> Message:
    others = [seat for seat in range(len(roster.occupants)) if seat != roster.seat]
    teammates = [roster.format_seat_name(seat) for seat in others if get_team(seat) == get_team(roster.seat)]
    opponents = [roster.format_seat_name(seat) for seat in others if get_team(seat) != get_team(roster.seat)]
    key = select_plural_key("answers.teammates", len(teammates))
    return join_messages(
        format_sentence(key, players=format_list(teammates)),
        format_sentence("answers.opponents", players=format_list(opponents)),
    )


def describe_player_team(seat: Seat, roster: Roster) -> Message:
    side = "with" if get_team(seat) == get_team(roster.seat) else "against"
    return format_sentence(f"friends.side.{side}", player=roster.format_seat_name(seat))


def describe_new_guests(old: Roster, new: Roster) -> Message:
    """Tell the host each new guest's team, and warn if the bot levels are unfair to a person."""
    people = [seat for seat, occupant in enumerate(new.occupants) if occupant.person_id is not None]
    new_seats = [seat for seat in people if new.occupants[seat].person_id not in old.people]
    opponent_seats = [seat for seat in people if get_team(seat) != get_team(new.host_seat)]
    own_level, opponent_level = new.levels
    is_first_opponent = opponent_seats and set(opponent_seats) <= set(new_seats)
    is_uneven = is_first_opponent and own_level != opponent_level and new.filter_seats(SeatPresence.BOT)
    imbalance_warning = format_sentence("friends.side.uneven", ours=own_level.value, theirs=opponent_level.value)
    return join_messages(
        *(describe_player_team(seat, new) for seat in new_seats), imbalance_warning if is_uneven else None
    )


def describe_bot_levels(roster: Roster) -> Message:
    own_level, opponent_level = (roster.levels[get_team(roster.seat + side)].value for side in (0, 1))
    return format_sentence("friends.levels", ours=own_level, theirs=opponent_level)


def describe_lobby(roster: Roster) -> Message:
    settings = join_messages(_describe_table_size(roster), _describe_mode(roster), summarize_rules(roster.rules))
    if roster.is_host:
        return join_messages(settings, format_sentence("friends.waiting.host"), describe_pending_decisions(roster))
    waiting = format_sentence("friends.waiting.guest", host=roster.host_name)
    waiting = _offer_next_game(roster) if roster.is_host_absent else waiting
    host_team = describe_player_team(roster.host_seat, roster)
    return join_messages(settings, describe_presence(roster), host_team, waiting, separator="\n")


def describe_roster_changes(old: Roster, new: Roster) -> Iterator[Message]:
    yield from _describe_presence_changes(old, new)
    if new.replay and new.game_id != old.game_id:
        yield _to_public(format_sentence(f"friends.news.{new.replay}_deal"), new)
    is_arriving = old.occupants[old.seat].presence in OFFLINE
    if _get_announcer_id(old) != _get_announcer_id(new) and not is_arriving:
        yield describe_room(new, is_new=old.announcer_seat is None)
    if new.occupants[new.host_seat].person_id != old.occupants[old.host_seat].person_id:
        yield format_sentence(f"friends.news.{'own_host_role' if new.is_host else 'new_host'}", player=new.host_name)
    if old.is_host and new.has_nearby_guest and not old.has_nearby_guest and new.announcer_seat is None:
        yield format_sentence("friends.room.offer")
    old_applicants = {(applicant.name, applicant.holder_id) for applicant in old.applicants if applicant.is_connected}
    for applicant in new.applicants:
        if applicant.is_connected and (applicant.name, applicant.holder_id) not in old_applicants:
            yield _describe_applicant(applicant, new)
    if not new.is_host and old.game_id == new.game_id:
        yield from _describe_host_changes(old, new)


def describe_room(roster: Roster, *, is_new: bool = True) -> Message:
    """Say which device announces and, if `is_new`, how to speak and listen in one room."""
    if roster.announcer_seat is None:
        return format_sentence("friends.room.separate")
    role = "announcer" if roster.announcer_seat == roster.seat else "listener"
    message = format_sentence(f"friends.room.{role}", player=roster.names[roster.announcer_seat])
    advice = format_sentence(f"friends.room.{role}_advice") if is_new else None
    return replace(join_messages(message, advice), is_public=role == "announcer")


def _get_announcer_id(roster: Roster) -> int | None:
    return None if roster.announcer_seat is None else roster.occupants[roster.announcer_seat].person_id


def _to_public(message: Message, roster: Roster) -> Message:
    return replace(message, is_public=roster.announcer_seat is not None)


def _describe_presence_changes(old: Roster, new: Roster) -> Iterator[Message]:
    is_same_game = new.game_id is not None and new.game_id == old.game_id
    for seat, occupant in enumerate(old.occupants):
        is_replaced = is_same_game and new.occupants[seat].person_id is not None
        if occupant.person_id not in (None, *new.people) and not is_replaced:
            key = "replaced_by_bot" if is_same_game and new.is_playing else "left"
            yield _to_public(format_sentence(f"friends.news.{key}", player=format_player_name(occupant.name)), new)
    for seat, occupant in enumerate(new.occupants):
        if occupant.person_id is None:
            continue
        if old_occupant := old.people.get(occupant.person_id):
            for message in _describe_new_presence(old_occupant, seat, new):
                yield message if seat in (new.seat, new.announcer_seat) else _to_public(message, new)
        elif is_same_game:
            yield format_sentence("friends.news.reassigned", player=occupant.name, former=old.names[seat])
        else:
            yield _to_public(format_sentence("friends.news.joined", player=format_player_name(occupant.name)), new)


def _describe_host_changes(old: Roster, new: Roster) -> Iterator[Message]:
    """Yield a message for each name, setting or team that differs between `old` and `new`."""
    # The lobby adds and removes bots, so only renames of people are reported there.
    people = ((old.people.get(person_id, occupant), occupant) for person_id, occupant in new.people.items())
    is_same_game = new.game_id and new.game_id == old.game_id
    for old_occupant, occupant in zip(old.occupants, new.occupants, strict=False) if is_same_game else people:
        if old_occupant.name != occupant.name and old_occupant.person_id == occupant.person_id:
            yield format_sentence("menu.settings.renamed", old=old_occupant.name, new=occupant.name)
    if len(old.occupants) != len(new.occupants):
        yield _describe_table_size(new)
    if old.mode != new.mode:
        yield _describe_mode(new)
    if old.rules != new.rules:
        yield summarize_rules(new.rules)
    if old.allows_chat != new.allows_chat:
        yield format_sentence(f"friends.chat.turned_{'on' if new.allows_chat else 'off'}")
    if old.levels != new.levels:
        yield describe_bot_levels(new)
    elif old.names == new.names:
        for name, old_level, new_level in zip(new.names, old.lineup.levels, new.lineup.levels, strict=True):
            if old_level and new_level and old_level != new_level:
                yield format_bot_level(name, new_level)
    if old.people.keys() == new.people.keys() and _get_host_team_ids(old) != _get_host_team_ids(new):
        yield describe_teams(new)


def _describe_new_presence(old_occupant: SeatOccupant, seat: Seat, roster: Roster) -> Iterator[Message]:
    old, new, name = old_occupant.presence, roster.occupants[seat].presence, roster.format_seat_name(seat)
    if old is new:
        return
    if seat == roster.seat:
        if new is SeatPresence.IDLE:
            yield format_sentence(f"friends.news.{'own_idle' if roster.game_id else 'own_idle_in_lobby'}")
    elif new is SeatPresence.CONNECTED:
        if roster.game_id or old is SeatPresence.DISCONNECTED or seat == roster.host_seat:
            yield format_sentence("friends.news.connected", player=name)
    elif new in BLOCKING:
        offer = _offer_substitute(seat, roster) if roster.is_playing else None
        if not roster.is_playing and seat == roster.host_seat:
            offer = _offer_next_game(roster)
        yield join_messages(format_sentence(f"friends.news.{new}", player=name), offer)
    elif old is not SeatPresence.STANDBY:
        yield format_sentence("friends.news.substituted", player=name)


def _offer_next_game(roster: Roster) -> Message:
    return format_sentence(f"friends.offer.{'rematch' if roster.game_id else 'start'}", player=roster.host_name)


def _offer_substitute(seat: Seat, roster: Roster) -> Message:
    return join_messages(
        format_sentence("friends.offer.substitute", player=roster.names[seat]), _offer_reassignment(roster, [seat])
    )


def _offer_reassignment(roster: Roster, seats: list[Seat]) -> Message | None:
    if not (seats and roster.late_arrivals):
        return None
    return format_sentence(
        "friends.offer.reassign", player=roster.names[seats[0]], applicant=roster.late_arrivals[0].name
    )


def _describe_applicant(applicant: Applicant, roster: Roster) -> Message:
    key = "seat_request" if applicant.holder_id is not None else "queued" if roster.game_id else "table_full"
    offer = _offer_reassignment(roster, roster.filter_other_seats(*ABSENT))
    is_next = roster.late_arrivals[:1] == [applicant]
    return join_messages(format_sentence(f"friends.news.{key}", player=applicant.name), offer if is_next else None)


def _get_host_team_ids(roster: Roster) -> set[int | None]:
    return {occupant.person_id for occupant in roster.occupants[get_team(roster.host_seat) :: 2]} - {None}


def _describe_table_size(roster: Roster) -> Message:
    return format_sentence("friends.size", count=format_number(len(roster.occupants)))


def _describe_mode(roster: Roster) -> Message:
    return format_sentence("friends.mode", mode=roster.mode.value)
