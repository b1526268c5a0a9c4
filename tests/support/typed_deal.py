"""Play one seeded deal by typed lines, through `create_session`. It runs in CPython and in Pyodide."""

import contextlib
from random import Random

from voice_literature.app.activities import run_activity
from voice_literature.app.session import create_session
from voice_literature.dialogue.events import EventQueue, InputEnded, TextEntered
from voice_literature.dialogue.platform import IoConfig, Platform
from voice_literature.dialogue.user_interface import WAIT_FOREVER, SessionExit
from voice_literature.nlg.names import format_half_suit
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.legality import legal_asks
from voice_literature.settings.schema import Settings


class TranscriptFrontend:
    def __init__(self):
        self.lines, self.has_unconsumed_line = [], False

    def show_message(self, message, *, is_spoken):
        self.lines.append(message.full)

    def on_input_consumed(self):
        self.has_unconsumed_line = False

    def __getattr__(self, name):
        return lambda *_: None


def choose_line(display, random):
    snapshot = display.snapshot
    if display.options:
        return display.options[0].label.full
    if snapshot.board.passer == snapshot.seat:
        return f"pass to {snapshot.names[snapshot.board.pass_targets[0]]}"
    if asks := legal_asks(snapshot.seat, snapshot.board, snapshot.hand):
        ask = random.choice(asks)
        return f"{snapshot.names[ask.of]} {ask.card.code}"
    return f"claim {format_half_suit(min(snapshot.board.remaining_half_suits)).full}"


async def play_typed_deal():
    """Return the transcript."""
    events, frontend, random = EventQueue(), TranscriptFrontend(), Random(0)
    settings = Settings().apply_change("opponents", "casual").apply_change("teammates", "casual")
    app = create_session(
        Platform(IoConfig(settings, is_interactive=False), events, frontend, is_terminal=True), lambda *_: None
    )
    app.seed, receive_input = 3, app.ui.receive_input

    def type_when_required(context, wait=WAIT_FOREVER):
        if wait.is_required and not (wait.is_stopped or frontend.has_unconsumed_line):
            frontend.has_unconsumed_line, display = True, app.dialogue.display
            events.post(InputEnded() if display.snapshot.match_over else TextEntered(choose_line(display, random)))
        return receive_input(context, wait)

    app.ui.receive_input = type_when_required
    with contextlib.suppress(SessionExit):
        await run_activity(app, Intent(IntentKind.NEW_GAME))
    return frontend.lines
