"""Any order of joining, idling, leaving, changing device, crashing and rematching, against the seat state machine."""

import copy
import json
from random import Random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.support.matches import choose_random_move
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.execution import execute_command
from voice_literature.multiplayer.lobby.presence import BLOCKING, BOT_CONTROLLED, PresenceTrigger, SeatPresence
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.multiplayer.persistence import TableSerializer, parse_state
from voice_literature.rules.names import validate_names
from voice_literature.settings.schema import Settings

DEVICES = st.sampled_from([f"device {index}" for index in range(7)])
NAMES = st.sampled_from(["Omar", "Asha", "asha", "Bob", "Lee", "Priya", "Victor", ""])
INDICES = st.integers(0, 11)
TRIGGERS = [PresenceTrigger.CONNECT, PresenceTrigger.DISCONNECT, PresenceTrigger.INPUT, PresenceTrigger.IDLE_TIMEOUT]


class SeatMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.state = TableState.create("Omar", Settings(players=4), "device 0")
        self.state.add_applicant("device 1", "Asha")
        self.seen_seats = {}
        """The seat whose hand each device was dealt, by game ID and device."""

    def select_person(self, index):
        seats = list(self.state.people.values())
        return seats[index % len(seats)]

    def select_name(self, index):
        return self.state.names[index % len(self.state.names)]

    def execute_as_host(self, command):
        return execute_command(self.state, self.state.people[self.state.host_id], command)

    @rule(device=DEVICES, name=NAMES)
    def join_table(self, device, name):
        holders = dict(self.state.person_ids)
        self.state.add_applicant(device, name)
        assert holders.items() <= self.state.person_ids.items()

    @rule(device=DEVICES, is_connected=st.booleans())
    def connect_applicant(self, device, is_connected):
        self.state.set_applicant_connected(device, is_connected)

    @rule(person=INDICES, trigger=st.sampled_from(TRIGGERS))
    def change_presence(self, person, trigger):
        holders, requests = dict(self.state.person_ids), dict(self.state.applicants)
        self.state.handle_trigger(self.select_person(person), trigger)
        assert (self.state.person_ids, self.state.applicants) == (holders, requests)

    @precondition(lambda self: len(self.state.people) > 1)
    @rule(person=INDICES)
    def leave_table(self, person):
        assert not execute_command(self.state, self.select_person(person), commands.LeaveTable())

    @rule(person=INDICES, seat_index=INDICES)
    def substitute_bot(self, person, seat_index):
        execute_command(self.state, self.select_person(person), commands.SubstituteBot(self.select_name(seat_index)))

    @rule(index=INDICES, is_approved=st.booleans())
    def answer_request(self, index, is_approved):
        if requests := [applicant for applicant in self.state.applicants.values() if applicant.holder_id is not None]:
            assert not self.execute_as_host(
                commands.AnswerSeatRequest(requests[index % len(requests)].name, is_approved)
            )

    @rule(index=INDICES, seat_index=INDICES)
    def reassign_seat(self, index, seat_index):
        if applicants := list(self.state.applicants.values()):
            self.execute_as_host(
                commands.ReassignSeat(self.select_name(seat_index), applicants[index % len(applicants)].name)
            )

    @rule(seat_index=INDICES)
    def remove_guest(self, seat_index):
        known = self.state.applicants.keys() | set()
        self.execute_as_host(commands.RemoveGuest(self.select_name(seat_index)))
        assert all(self.state.get_join_status(device) for device in known)

    @rule(person=INDICES, seat_index=INDICES, name=NAMES)
    def send_host_commands_as_guest(self, person, seat_index, name):
        sender, target_name, before = self.select_person(person), self.select_name(seat_index), self.serialize_state()
        if sender != self.state.people[self.state.host_id]:
            for command in (
                commands.AnswerSeatRequest(target_name, is_approved=True),
                commands.ReassignSeat(target_name, name),
                commands.RemoveGuest(target_name),
            ):
                assert execute_command(self.state, sender, command) == "host_only"
            assert self.serialize_state() == before

    @rule()
    def start_game(self):
        self.execute_as_host(commands.StartGame())

    @precondition(lambda self: self.state.match)
    @rule()
    def finish_and_rematch(self):
        state = self.state
        if state.is_playing:
            state.match.deal.resign_match(0)
        people, bot_count = state.people, len(state.filter_seats(SeatPresence.BOT))
        queue = [
            key for key, applicant in state.applicants.items() if applicant.is_connected and applicant.holder_id is None
        ]
        assert not self.execute_as_host(commands.StartRematch())
        assert people.items() <= state.people.items()
        assert set(queue[:bot_count]) <= state.person_ids.keys()

    @precondition(lambda self: self.state.match)
    @rule()
    def return_to_lobby(self):
        assert not self.execute_as_host(commands.ReturnToLobby())

    @rule()
    def crash_and_reload(self):
        old, self.state = self.state, parse_state(json.loads(json.dumps(self.serialize_state())))
        assert (self.state.person_ids, self.state.people) == (old.person_ids, old.people)
        assert list(self.state.applicants) == list(old.applicants)

    def serialize_state(self):
        return TableSerializer().serialize_state(self.state)

    @invariant()
    def check_seats(self):
        state = self.state
        assert validate_names(state.names) == state.names
        assert sorted(state.person_ids.values()) == sorted(state.people)
        assert state.host_id in state.people
        assert not state.person_ids.keys() & state.applicants.keys()
        assert state.match is None or state.match.names == state.names

    @invariant()
    def check_that_nobody_gets_a_second_hand(self):
        for device, person_id in self.state.person_ids.items() if self.state.match else ():
            seat = self.state.people[person_id]
            assert self.seen_seats.setdefault((self.state.game_id, device), seat) == seat

    @invariant()
    def check_that_anyone_present_can_unblock_the_game(self):
        """The runner waits only for the seats that are not bot-controlled."""
        for sender in self.state.filter_seats(SeatPresence.CONNECTED) if self.state.is_playing else ():
            state = copy.copy(self.state)
            state.occupants = list(state.occupants)
            for seat in state.filter_seats(*BLOCKING):
                assert not execute_command(state, sender, commands.SubstituteBot(state.names[seat]))
            assert {occupant.presence for occupant in state.occupants} <= {SeatPresence.CONNECTED, *BOT_CONTROLLED}

    @precondition(lambda self: self.state.is_playing)
    @rule(seed=INDICES)
    def play_move(self, seed):
        self.state.match.deal.play(choose_random_move(self.state.match.deal, Random(seed)))


TestSeatMachine = SeatMachine.TestCase
TestSeatMachine.settings = settings(max_examples=120, stateful_step_count=60)
