"""Dialogue for one puzzle: announce its asks, then take moves through the game's dialogues."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.game import pacing
from voice_literature.game.move_dialogue import compose_move, confirm_by_read_back
from voice_literature.nlg.announcements import (
    format_holdings,
    format_question,
    format_seat_name,
    format_seat_names,
)
from voice_literature.nlg.answers import answer_question
from voice_literature.nlg.messages import Message, SoundCue, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_cards_in_half_suit, format_half_suit, format_number
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills import question_dialogue
from voice_literature.practice.narration import NavigationInterrupt, announce_and_wait, create_option
from voice_literature.practice.puzzles.puzzle import CardPuzzle, PuzzleTask
from voice_literature.practice.reasoning.explanation import format_proof
from voice_literature.rules.cards import Deck
from voice_literature.rules.moves import Ask, Asked, Claim, get_team

GAME_QUERY_INTENTS = (
    IntentKind.HAND,
    IntentKind.MISSING,
    IntentKind.ASKABLE,
    IntentKind.TARGETS,
    IntentKind.LAST_QUESTION,
    IntentKind.COUNTS,
    IntentKind.TEAMS,
    IntentKind.TURN,
)


class PuzzleAttempt(NamedTuple):
    solved: bool
    playback_count: int
    """Number of times the asks were played. A restart after a pause is not counted."""
    feedback: Message
    reasons: list[Message]


class PuzzleDialogue:
    """`names` is used if `puzzle` has none. A skip raises `NavigationInterrupt`.

    `on_playback` is called before the first ask of each counted playback, and returns any error message.
    """

    def __init__(
        self,
        dialogue: DialogueManager,
        puzzle: CardPuzzle,
        names: tuple[str, ...],
        on_playback: Callable[[], Message | None] = lambda: None,
    ) -> None:
        self._dialogue, self._puzzle, self._on_playback = dialogue, puzzle, on_playback
        self._playback_count, self._is_playback_counted = 0, False
        self._initial_snapshot = self._snapshot = puzzle.create_snapshot(names)
        self._half_suit = format_half_suit(puzzle.half_suit)

    async def run_attempt(self, heading: Message, *, announce_teams: bool = True) -> PuzzleAttempt:
        dialogue, puzzle = self._dialogue, self._puzzle
        names, deck = self._initial_snapshot.names, self._initial_snapshot.rules.deck
        with dialogue.enter_subdialogue(names=names, deck=deck, half_suit=puzzle.half_suit):
            message = join_messages(heading, self._format_preface(announce_teams=announce_teams))
            while True:
                try:
                    await self._announce_asks(message)
                    failure = await self._collect_solution()
                    break
                except NavigationInterrupt as interrupt:
                    if interrupt.intent.kind not in (IntentKind.REPLAY, IntentKind.WAIT):
                        raise
                    self._is_playback_counted &= interrupt.intent.kind != IntentKind.REPLAY
                    message, self._snapshot = self._format_preface(announce_teams=False), self._initial_snapshot
        reasons, playback_count = format_proof(puzzle.proof, self._initial_snapshot), self._playback_count
        if failure is None:
            return PuzzleAttempt(
                True, playback_count, format_sentence("puzzles.solved").attach_cue(SoundCue.CLAIM_WON), reasons
            )
        return PuzzleAttempt(False, playback_count, join_messages(failure, self._format_solution()), reasons)

    def _format_preface(self, *, announce_teams: bool) -> Message:
        puzzle, snapshot = self._puzzle, self._initial_snapshot
        initial_cards, empty_seats, rules = puzzle.initial_cards, puzzle.empty_seats, snapshot.rules
        teammates = format_seat_names(snapshot.board.get_team_seats(0)[1:], snapshot)
        return join_messages(
            format_sentence("puzzles.teammates", players=teammates) if announce_teams else None,
            format_sentence("puzzles.bluffing") if rules.bluffing else None,
            None if rules.deck is Deck.NO_EIGHTS else format_sentence(f"puzzles.deck.{rules.deck}"),
            format_sentence("puzzles.follow", half_suit=self._half_suit),
            format_sentence("drill.why.hand", cards=format_cards_in_half_suit(initial_cards, puzzle.half_suit))
            if initial_cards
            else format_sentence("drill.you_hold_none"),
            format_sentence("puzzles.out", players=format_seat_names(empty_seats, snapshot)) if empty_seats else None,
            format_sentence("puzzles.asks", count=format_number(len(puzzle.asks))) if len(puzzle.asks) > 1 else None,
        )

    async def _announce_asks(self, preface: Message) -> None:
        """Announce `preface` and the asks. A pause restarts them, since recall has decayed."""
        dialogue = self._dialogue
        for message in (
            preface,
            *(question_dialogue.format_ask_announcement(a, self._initial_snapshot) for a in self._puzzle.asks),
        ):
            if message is not preface and not self._is_playback_counted:
                await self._count_playback()
            gap = None if pacing.is_step_mode(dialogue) else pacing.compute_gap_seconds(message, dialogue)
            intent = await announce_and_wait(dialogue, message, gap, IntentKind.SKIP)
            if intent and intent.kind != IntentKind.SKIP:
                await question_dialogue.pause_until_resumed(dialogue)
                raise NavigationInterrupt(Intent(IntentKind.WAIT))
            if intent:
                raise NavigationInterrupt(intent)

    async def _count_playback(self) -> None:
        self._playback_count += 1
        self._is_playback_counted = True
        if save_error := self._on_playback():
            await self._dialogue.send_message(save_error)

    async def _collect_solution(self) -> Message | None:
        """Take the solver's moves. Return the failure message, or None if solved."""
        puzzle, remaining_asks = self._puzzle, list(self._puzzle.certain_asks)
        message = format_sentence(f"puzzles.task.{puzzle.task}", half_suit=self._half_suit)
        message = replace(message, clears_screen=True, cue=SoundCue.TURN)
        with self._dialogue.enter_subdialogue("drill", "answer", "table", intent_handler=self._handle_side_intent):
            while True:
                with self._dialogue.use_display(snapshot=self._snapshot):
                    move = await self._prompt_for_move(message, is_claiming=not remaining_asks)
                if move is None:
                    return format_sentence("puzzles.given_up")
                if isinstance(move, Claim):
                    holders = puzzle.known_holders | {ask.card: 0 for ask in puzzle.certain_asks}
                    is_correct = not remaining_asks and move.holders == holders
                    return None if is_correct else format_sentence("puzzles.wrong.claim").attach_cue(SoundCue.MISS)
                if move not in remaining_asks:
                    return self._format_wrong_ask(move)
                remaining_asks.remove(move)
                message = self._apply_hit(move, has_more_asks=bool(remaining_asks))
                if puzzle.task is PuzzleTask.CARD or self._snapshot.hand.issuperset(puzzle.cards):
                    return None

    def _apply_hit(self, ask: Ask, *, has_more_asks: bool) -> Message:
        asked, snapshot = Asked(ask, hit=True), self._snapshot
        self._snapshot = replace(
            snapshot, hand=snapshot.hand | {ask.card}, board=snapshot.board.apply_event(asked), last_question=asked
        )
        hit = format_question(asked, snapshot) if self._dialogue.is_typed else format_sentence("events.hit")
        return join_messages(
            hit.attach_cue(SoundCue.HIT), format_sentence(f"puzzles.{'again' if has_more_asks else 'now_claim'}")
        )

    async def _prompt_for_move(self, prompt: Message, *, is_claiming: bool) -> Ask | Claim | None:
        """Return a move, or None if the solver gives up. `is_claiming` opens the claim dialogue directly."""
        dialogue, half_suit = self._dialogue, self._puzzle.half_suit
        default_option = create_option("claim" if is_claiming else "ask")
        options = (default_option, create_option("forgot"), create_option("replay"), create_option("skip"))
        try:
            if is_claiming:
                await dialogue.send_message(prompt)
            intent = default_option.intent if is_claiming else await dialogue.prompt_intent(prompt, options=options)
            while True:
                if intent.kind == IntentKind.CLAIM:
                    intent = replace(intent, half_suit=intent.half_suit or half_suit)
                if intent.kind in (IntentKind.ASK, IntentKind.CLAIM):
                    move = await compose_move(dialogue, self._snapshot, intent)
                    if isinstance(move, Ask | Claim) and await self._confirm_move(move):
                        return move
                help_message = format_sentence(f"puzzles.how.{default_option.intent.kind}", half_suit=self._half_suit)
                intent = await dialogue.prompt_intent(help_message, options=options)
        except NavigationInterrupt as interrupt:
            if interrupt.intent.kind != IntentKind.CANT_TELL:
                raise
            return None

    async def _confirm_move(self, move: Ask | Claim) -> bool:
        """Return whether `move` is final. Moves in other half-suits are ignored without penalty."""
        if isinstance(move, Ask):
            return move.card in self._puzzle.cards and (
                self._dialogue.is_typed or await confirm_by_read_back(self._dialogue, self._snapshot, move)
            )
        return move.half_suit is self._puzzle.half_suit

    async def _handle_side_intent(self, intent: Intent) -> bool:
        if intent.kind in (IntentKind.CANT_TELL, IntentKind.SKIP):
            raise NavigationInterrupt(intent)
        if intent.kind == IntentKind.HELP and "claim" not in self._dialogue.context.topics:
            reply: Message | None = format_sentence("puzzles.help")
        elif intent.kind == IntentKind.HISTORY:
            reply = format_sentence("puzzles.history")
        else:
            reply = answer_question(intent, self._snapshot) if intent.kind in GAME_QUERY_INTENTS else None
        if reply:
            await self._dialogue.send_notice(reply)
        return reply is not None

    def _format_wrong_ask(self, move: Ask) -> Message:
        is_certain_miss = self._puzzle.prover.find_exclusion_proof(move.card, move.of) is not None
        return format_sentence(f"puzzles.wrong.{'miss' if is_certain_miss else 'guess'}").attach_cue(SoundCue.MISS)

    def _format_solution(self) -> Message:
        puzzle, snapshot = self._puzzle, self._initial_snapshot
        asks = puzzle.certain_asks[:1] if puzzle.task is PuzzleTask.CARD else puzzle.certain_asks
        ask_phrases = [
            format_phrase("puzzles.ask", player=format_seat_name(ask.of, snapshot), card=format_card(ask.card))
            for ask in asks
        ]
        teammate_holders = {card: seat for card, seat in puzzle.known_holders.items() if seat and not get_team(seat)}
        holdings = format_holdings("drill.has", teammate_holders, puzzle.half_suit, snapshot)
        return join_messages(
            format_sentence("puzzles.solution", asks=format_list(ask_phrases)) if ask_phrases else None,
            None if puzzle.task is PuzzleTask.CARD else holdings,
        )
