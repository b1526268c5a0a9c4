"""The step primitives of lesson scripts. Moves use the game's own dialogues."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from voice_literature.dialogue.display import DisplayOption, create_yes_no_options
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.game import pacing
from voice_literature.game.move_dialogue import MOVE_KINDS, compose_move, confirm_by_read_back
from voice_literature.nlg.announcements import format_announcement, format_result, format_seat_name
from voice_literature.nlg.answers import answer_question
from voice_literature.nlg.messages import Message, SoundCue, format_sentence, has_catalog_entry, join_messages
from voice_literature.nlg.names import format_card, format_half_suit
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.narration import (
    abort_on_cant_tell,
    announce_and_wait,
    create_option,
)
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Claim, Event, Move, Pass
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot

NAMES = assign_seat_names(6)


class LessonTutor:
    """Runs lesson steps. A step's `name` is its catalog key within the lesson.

    `<name>_why` explains a mistake; `<name>_early`, if defined, rejects a premature claim.
    """

    def __init__(self, dialogue: DialogueManager, lesson: str, deal: Deal, course: str = "lessons") -> None:
        self.deal = deal
        self._dialogue = dialogue
        self._key_prefix = f"{course}.{lesson}"
        self._expected_kind: IntentKind | None = None

    @property
    def snapshot(self) -> SeatSnapshot:
        deal = self.deal
        board = deal.board
        return SeatSnapshot(
            seat=0,
            names=NAMES,
            mode=Mode.CLASSIC,
            hand=deal.hands[0],
            board=board,
            last_question=deal.last_question,
            total=board.score,
            match_over=board.finished,
        )

    async def handle_query(self, intent: Intent) -> bool:
        """Answer a game-state query, unless it is the kind that the current step expects."""
        reply = None if intent.kind == self._expected_kind else answer_question(intent, self.snapshot)
        if reply:
            await self._dialogue.send_message(reply)
        return reply is not None

    async def explain_step(self, *names: str) -> None:
        await self.announce_message(join_messages(*map(self._format_step, names)))

    async def announce_message(self, message: Message, gap_seconds: float = 0.0) -> None:
        """Send `message`, repeating it after a pause or help. Enter advances to the next step."""
        dialogue = self._dialogue
        while (
            intent := await announce_and_wait(dialogue, message, gap_seconds, IntentKind.HELP)
        ) and intent.kind != IntentKind.STOP:
            if intent.kind == IntentKind.WAIT:
                await dialogue.prompt_intent(format_sentence("table.paused"))
            else:
                await dialogue.send_notice(format_sentence("lessons.help"))

    async def expect_query(self, name: str, kind: IntentKind, **slots: Any) -> None:
        """Prompt until the player issues a `kind` intent. `slots` fill the offered option's intent."""
        self._expected_kind = kind
        prompt = self._format_step(name)
        options = [DisplayOption(format_sentence(f"lessons.option.{name}"), Intent(kind, **slots))]
        while (intent := await self._prompt_for_intent(prompt, name, options)).kind != kind:
            needs_hint = intent.kind == IntentKind.CANT_TELL
            prompt = join_messages(None if needs_hint else format_sentence("lessons.not_now"), self._format_step(name))
        self._expected_kind = None
        if reply := answer_question(intent, self.snapshot):
            await self.announce_message(reply, self._dialogue.settings.gap / 2)

    async def ask_quiz_question(
        self, name: str, correct_intents: Collection[Intent], *topics: str, **context: object
    ) -> None:
        """Prompt until a reply in `correct_intents`; reveal it on `CANT_TELL` after the explanation."""
        prompt, is_explained = self._format_step(name), False
        with self._dialogue.enter_subdialogue(*topics, intent_handler=None, **context):
            options = self._build_answer_options(next(iter(correct_intents)))
            while (reply := await self._prompt_for_intent(prompt, name, options)) not in correct_intents:
                if is_explained and reply.kind == IntentKind.CANT_TELL:
                    label = next(item.label for item in options if item.intent in correct_intents)
                    await self.announce_message(format_sentence("lessons.it_is", answer=label))
                    return
                prompt, is_explained = join_messages(self._format_step(f"{name}_why"), self._format_step(name)), True
                if reply.kind != IntentKind.CANT_TELL:
                    prompt = join_messages(format_sentence("lessons.not_quite"), prompt).attach_cue(SoundCue.MISS)
        await self.announce_message(format_sentence("lessons.right").attach_cue(SoundCue.HIT))

    async def expect_move(self, name: str, expected: Move | list[Move] | type[Move]) -> Event:
        """Prompt until a legal move matches `expected` (a move, a list or a type), and play it."""
        dialogue, prompt = self._dialogue, self._format_step(name)
        allowed_moves = expected if isinstance(expected, list) else [expected]
        kinds = ["pass"] if expected is Pass else ["ask", "claim"]
        while True:
            intent = await self._prompt_for_intent(prompt, name, [create_option(kind) for kind in kinds])
            prompt = self._format_explanation(name)
            if expected is Pass and intent.kind == IntentKind.ASK and not intent.card:
                intent = replace(intent, kind=IntentKind.PASS)
            if intent.kind not in MOVE_KINDS:
                continue
            if intent.kind == IntentKind.CLAIM and (premature_message := self._format_optional_step(f"{name}_early")):
                prompt = join_messages(premature_message, prompt)
                continue
            move = await self._compose_move(intent)
            if move is not None and move not in allowed_moves and type(move) not in allowed_moves:
                error_key = "lessons.other_claim" if isinstance(move, Claim) else "lessons.other_ask"
                prompt = join_messages(format_sentence(error_key), prompt)
            elif isinstance(move, Ask) and not dialogue.is_typed:
                if await confirm_by_read_back(dialogue, self.snapshot, move):
                    return await self.play_move(move, echo=False)
            elif move is not None:
                return await self.play_move(move)

    async def play_move(self, move: Move, *, echo: bool = True) -> Event:
        previous_board = self.deal.board
        event = self.deal.play(move)
        message = format_announcement(event, previous_board, self.snapshot, echo=echo)
        result_message = format_result(self.snapshot) if self.deal.finished else None
        # Lessons refer to earlier asks, so keep them on screen.
        message = replace(join_messages(message, result_message), clears_screen=False)
        self._dialogue.update_display(snapshot=self.snapshot)
        await self.announce_message(message, pacing.compute_gap_seconds(message, self._dialogue))
        return event

    async def _compose_move(self, intent: Intent) -> Move | None:
        """Run the move dialogue. A hint request aborts it with None, so that the step is explained."""
        with abort_on_cant_tell(self._dialogue):
            return await compose_move(self._dialogue, self.snapshot, intent)
        return None

    async def _prompt_for_intent(self, prompt: Message, name: str, answers: list[DisplayOption]) -> Intent:
        explanation, heading = self._format_optional_step(f"{name}_why"), self._format_step(name)
        is_explained = explanation is None or explanation.full in prompt.full
        hint = join_messages(None if is_explained else explanation, format_sentence("lessons.help"))
        options = (*answers, *([create_option("hint")] if explanation else []), create_option("skip_lesson"))
        while (reply := await self._dialogue.prompt_intent(prompt, hint, options, heading)).kind == IntentKind.GO_ON:
            prompt = heading
        return reply

    def _build_answer_options(self, correct_intent: Intent) -> list[DisplayOption]:
        """List every option with the same slot type as `correct_intent`."""
        deck, snapshot = self.deal.board.rules.deck, self.snapshot
        if correct_intent.half_suit:
            return [DisplayOption(format_half_suit(h), replace(correct_intent, half_suit=h)) for h in deck.half_suits]
        if correct_intent.card:
            half_suit_cards = deck.half_suits[deck.half_suit_by_card[correct_intent.card]]
            return [DisplayOption(format_card(card), replace(correct_intent, card=card)) for card in half_suit_cards]
        if correct_intent.player is not None:
            seats = snapshot.board.get_team_seats(correct_intent.player)
            return [
                DisplayOption(format_seat_name(seat, snapshot), replace(correct_intent, player=seat)) for seat in seats
            ]
        return list(create_yes_no_options())

    def _format_explanation(self, name: str) -> Message:
        return self._format_optional_step(f"{name}_why") or self._format_step(name)

    def _format_optional_step(self, name: str) -> Message | None:
        return self._format_step(name) if has_catalog_entry(f"{self._key_prefix}.{name}") else None

    def _format_step(self, name: str) -> Message:
        return format_sentence(f"{self._key_prefix}.{name}")
