"""The interactive review of a finished deal."""

import asyncio
import json
from collections.abc import Callable
from zlib import crc32

from voice_literature.dialogue.display import DisplayOption
from voice_literature.dialogue.manager import DialogueManager, IntentHandler
from voice_literature.dialogue.prompts import EXIT_KINDS
from voice_literature.game.runner import BotScheduler, schedule_in_executor
from voice_literature.nlg.announcements import format_seat_sentence
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_number
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.narration import create_option
from voice_literature.practice.reasoning.explanation import PagedExplanation
from voice_literature.practice.review.annotated_deal import AnnotatedDeal, ReviewPanel, format_position
from voice_literature.practice.review.move_evaluation import MoveAnnotation
from voice_literature.practice.review.seat_commentary import (
    format_expert_choice,
    format_move_rationale,
    format_seat_summary,
)
from voice_literature.practice.review.trial_play import create_trial_match, run_trial
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Claimed, Seat, get_move
from voice_literature.rules.record import serialize_match

TOPICS = ("review", "standing", "settings", "always")
LIST_GAMES_INTENT = Intent(IntentKind.REVIEW, value="list")
MAX_SILENT_WORK = 2500
"""In moves times seats. A longer deal may take over a second to evaluate, so the player is told first."""
_IGNORED_INTENTS = (IntentKind.STOP, IntentKind.WAIT)


class ReviewDialogue:
    """Reviews `match`, whose deals must all be finished. `save` writes a text and reports its path."""

    def __init__(
        self,
        dialogue: DialogueManager,
        match: Match,
        save: Callable[[str], Message],
        intent_handler: IntentHandler | None = None,
        *,
        can_list_games: bool = False,
        schedule_bots: BotScheduler = schedule_in_executor,
    ) -> None:
        self._dialogue = dialogue
        self._match = match
        self._save = save
        self._intent_handler = intent_handler
        self._can_list_games = can_list_games
        self._schedule_bots = schedule_bots
        self._record = json.dumps(serialize_match(match), ensure_ascii=False)
        self._annotated_deal = AnnotatedDeal(match, len(match.deals) - 1)
        self._move_number = 0
        """The move that was told last, from which "next" goes on."""
        self._annotation: MoveAnnotation | None = None
        """The verdict on that move, if it was told as one."""
        self._key_move_index = -1
        """The moment that was told last, from which "next moment" goes on."""
        self._should_show_hands = False
        self._explanation: PagedExplanation | None = None
        """What is left of the verdict's reasons, once they have been asked for."""

    @property
    def _position(self) -> int:
        """The position whose cards are told. A verdict is about the position before its move."""
        return self._move_number - (self._annotation is not None)

    async def run(self) -> Intent | None:
        """Run the review. Return a navigation intent, `LIST_GAMES_INTENT`, or None if the player just finished."""
        dialogue, match = self._dialogue, self._match
        with (
            dialogue.enter_activity(
                *TOPICS, intent_handler=self._intent_handler, names=match.names, deck=match.rules.deck
            ),
            dialogue.use_display(title=format_sentence("menu.item.review"), snapshot=None, panels=()),
        ):
            message = await self._open_deal(len(match.deals))
            while True:
                dialogue.update_display(options=self._build_options(), panels=(self._build_panel(),))
                await dialogue.send_message(message)
                intent = await self._wait_for_command()
                if intent.kind in EXIT_KINDS or (intent.kind == IntentKind.REVIEW and self._can_list_games):
                    return intent
                if intent.kind in (IntentKind.DONE, IntentKind.CANCEL):
                    return None
                if intent.kind == IntentKind.DEAL:
                    message = await self._open_deal(intent.number or 1)
                elif intent.kind != IntentKind.TRY_MOVE:
                    message = await asyncio.to_thread(self._handle_intent, intent)
                elif isinstance(outcome := await self._replay_from_move(intent.number), Intent):
                    return outcome
                else:
                    message = outcome

    async def _wait_for_command(self) -> Intent:
        while (
            not isinstance(intent := await self._dialogue.receive_intent(), Intent) or intent.kind in _IGNORED_INTENTS
        ):
            pass
        return intent

    async def _open_deal(self, number: int) -> Message:
        if number > len(self._match.deals):
            return format_sentence("review.no_deal", count=format_number(len(self._match.deals)))
        self._annotated_deal = AnnotatedDeal(self._match, number - 1)
        move_count = len(self._annotated_deal.events)
        if move_count * len(self._match.names) > MAX_SILENT_WORK:
            await self._dialogue.send_notice(format_sentence("review.working", count=move_count))
        return await asyncio.to_thread(self._start_overview)

    def _start_overview(self) -> Message:
        """Format the overview and only the first key move, so that "why?" is unambiguous."""
        annotated_deal = self._annotated_deal
        self._move_number, self._key_move_index, self._annotation, self._explanation = 0, -1, None, None
        first = self._select_key_move(0) if annotated_deal.key_moves else None
        if not first and annotated_deal.best_move:
            self._select_annotation(annotated_deal.best_move)
        kind = ("none", "one", "many")[min(len(annotated_deal.key_moves), 2)]
        help_message = format_sentence(f"review.how.{kind if annotated_deal.get_rated_moves() else 'no_moves'}")
        self._build_panel()  # Computes the chances off the event loop.
        return join_messages(annotated_deal.format_overview(), first, help_message, separator="\n")

    def _build_options(self) -> tuple[DisplayOption, ...]:
        names = ["more" if self._explanation else "why"] if self._annotation else ["better_move"]
        names = [*names, "try_move", "expert_move"] if self._annotated_deal.get_rated_moves() else []
        names += ["next_moment"] if self._key_move_index + 1 < len(self._annotated_deal.key_moves) else []
        options = map(create_option, (*names, "next", "back", "my_next_move", "hands", "chances", "save"))
        other_games = [create_option("other_games", LIST_GAMES_INTENT)] if self._can_list_games else []
        return (*options, *other_games, create_option("done"))

    def _build_panel(self) -> ReviewPanel:
        annotated_deal = self._annotated_deal
        return ReviewPanel(
            annotated_deal.chances,
            tuple(annotation.move_number for annotation in annotated_deal.key_moves),
            self._position,
            self._format_position(),
            annotated_deal.list_seat_snapshots(self._position),
            f"literature-{crc32(self._record.encode()):08x}.json",
            self._record,
        )

    def _format_position(self) -> Message:
        before = format_phrase("review.position.before", number=self._move_number)
        return format_sentence(
            "review.position.caption", when=before if self._annotation else format_position(self._position)
        )

    def _handle_intent(self, intent: Intent) -> Message:
        annotated_deal = self._annotated_deal
        match intent.kind:
            case IntentKind.GO_ON | IntentKind.STEP:
                return self._set_position(intent.number) if intent.number else self._step_position(intent.value)
            case IntentKind.MOMENTS:
                return self._navigate_key_moves(intent)
            case IntentKind.WHY | IntentKind.MORE | IntentKind.BETTER_MOVE:
                return self._explain_move(intent)
            case IntentKind.EXPERT_MOVE | IntentKind.RATIONALE | IntentKind.CHANCES | IntentKind.ACCURACY:
                return self._answer_evaluation_query(intent)
            case IntentKind.HAND | IntentKind.HANDS:
                caption = self._format_position() if self._annotation else None
                return join_messages(caption, self._describe_cards(intent), separator="\n")
            case IntentKind.WITH_HANDS:
                self._should_show_hands = intent.value == "on"
                return format_sentence(f"review.hands_{intent.value}")
            case IntentKind.SAVE:
                return self._save(annotated_deal.as_text())
            case IntentKind.REVIEW:
                return format_sentence("review.games.unavailable")
            case _:
                deals = format_sentence("review.help_deals") if len(self._match.deals) > 1 else None
                games = format_sentence("review.help_games") if self._can_list_games else None
                return join_messages(format_sentence("review.help"), deals, games)

    def _answer_evaluation_query(self, intent: Intent) -> Message:
        annotated_deal = self._annotated_deal
        match intent.kind:
            case IntentKind.EXPERT_MOVE:
                return self._describe_expert_move(intent.number)
            case IntentKind.RATIONALE:
                return self._explain_seat_move(intent.player)
            case IntentKind.CHANCES:
                return join_messages(self._format_position(), annotated_deal.format_chances(self._position))
            case _ if intent.player:
                moves = list(annotated_deal.get_rated_moves(intent.player).values())
                return format_seat_summary(intent.player, moves, annotated_deal.snapshot)
            case _:
                return join_messages(annotated_deal.format_accuracy(), format_sentence("review.accuracy_is"))

    def _explain_move(self, intent: Intent) -> Message:
        """Return the next page of reasons, or the move's annotation if none has been announced."""
        if intent.kind == IntentKind.WHY and self._annotation is None and (mover := self._get_mover()):
            return self._explain_seat_move(mover)
        if intent.kind == IntentKind.BETTER_MOVE or self._annotation is None:
            move = self._resolve_player_move(intent.number)
            return self._select_annotation(self._annotated_deal.get_annotation(move)) if isinstance(move, int) else move
        if self._explanation is None or (intent.kind == IntentKind.WHY and not self._explanation):
            self._explanation = PagedExplanation(self._annotation.reasons)
        return self._explanation.pop_page()

    def _get_mover(self) -> Seat | None:
        """Return the seat whose move was told last, if any."""
        return get_move(self._annotated_deal.events[self._move_number - 1]).by if self._move_number else None

    def _describe_expert_move(self, number: int | None) -> Message:
        """Tell the expert's choice at move `number`, by default the one told last, whoever made it."""
        annotated_deal, number = self._annotated_deal, number or self._move_number or 1
        if number > len(annotated_deal.events):
            return format_sentence("review.no_move", count=len(annotated_deal.events))
        seat = get_move(annotated_deal.events[number - 1]).by
        heading = format_seat_sentence("review.expert.at", seat, annotated_deal.snapshot, number=number)
        rated = annotated_deal.get_rated_moves(seat)[number]
        return join_messages(heading, format_expert_choice(rated, annotated_deal.snapshot))

    def _explain_seat_move(self, seat: Seat | None) -> Message:
        """Explain `seat`'s latest move up to the one told last, or else its first."""
        annotated_deal, seat = self._annotated_deal, self._get_mover() if seat is None else seat
        if not seat:
            return self._explain_move(Intent(IntentKind.BETTER_MOVE))
        if not (moves := annotated_deal.get_rated_moves(seat)):
            return format_seat_summary(seat, [], annotated_deal.snapshot)
        number = max((number for number in moves if number <= self._move_number), default=min(moves))
        self._move_number, self._annotation, self._explanation = number, None, None
        return format_move_rationale(moves[number], annotated_deal.snapshot)

    def _step_position(self, direction: str | None) -> Message:
        events = self._annotated_deal.events
        later_events = list(enumerate(events, 1))[self._move_number :]
        targets = {
            "start": [0],
            "end": [len(events)],
            "back": [max(0, self._move_number - 1)],
            "forward": [position for position, _ in later_events],
            "mine": [position for position, _ in later_events if position in self._annotated_deal.get_rated_moves()],
            "claim": [position for position, event in later_events if isinstance(event, Claimed)],
        }[direction or "forward"]
        if not targets:
            return format_sentence("review.no_more" if later_events else "review.over")
        return self._set_position(targets[0])

    def _set_position(self, position: int) -> Message:
        annotated_deal = self._annotated_deal
        if position > len(annotated_deal.events):
            return format_sentence("review.no_move", count=len(annotated_deal.events))
        self._move_number = position
        self._annotation = self._explanation = None
        is_key_move = any(annotation.move_number == position for annotation in annotated_deal.key_moves)
        message = join_messages(
            annotated_deal.format_move(position), format_sentence("review.mattered") if is_key_move else None
        )
        # Speaking six hands takes a minute, so with speech output they are sent only on request.
        should_show_hands = self._should_show_hands or (position == 0 and not self._dialogue.ui.uses_synthesizer)
        return join_messages(
            message, annotated_deal.format_hands(position) if should_show_hands else None, separator="\n"
        )

    def _navigate_key_moves(self, intent: Intent) -> Message:
        annotated_deal = self._annotated_deal
        if intent.value == "well":
            if annotated_deal.best_move:
                self._select_annotation(annotated_deal.best_move)
            return annotated_deal.format_strengths()
        if not (annotated_deal.key_moves and (intent.number or intent.value)):
            return annotated_deal.format_key_moves()
        index = intent.number - 1 if intent.number else self._key_move_index + (1 if intent.value == "next" else -1)
        if index not in range(len(annotated_deal.key_moves)):
            return format_sentence(f"review.no_moment.{intent.value or 'such'}")
        return self._select_key_move(index)

    def _select_key_move(self, index: int) -> Message:
        self._key_move_index = index
        return self._select_annotation(self._annotated_deal.key_moves[index])

    def _select_annotation(self, annotation: MoveAnnotation) -> Message:
        self._annotation, self._move_number, self._explanation = annotation, annotation.move_number, None
        return self._annotated_deal.format_annotation(annotation)

    def _resolve_player_move(self, number: int | None) -> int | Message:
        """Return seat 0's move `number` (by default the nearest earlier one), or an error message."""
        moves = list(self._annotated_deal.get_rated_moves())
        if not moves:
            return format_sentence("review.no_moves")
        target = number or self._move_number
        nearest = max((move for move in moves if move <= target), default=moves[0])
        if number and number != nearest:
            return format_sentence("review.not_yours", number=number, nearest=nearest)
        return nearest

    async def _replay_from_move(self, number: int | None) -> Intent | Message:
        """Play on from before move `number`. Return a navigation intent or the message to resume with."""
        if not isinstance(move := self._resolve_player_move(number), int):
            return move
        await self._dialogue.send_message(format_sentence("review.trial.begins", number=move))
        position = create_trial_match(self._match, self._annotated_deal.deal, move)
        with self._dialogue.use_display(
            title=format_sentence("review.trial.title", number=move), snapshot=None, panels=()
        ):
            exit_intent = await run_trial(self._dialogue, position, self._schedule_bots)
        self._select_annotation(self._annotated_deal.get_annotation(move))
        return exit_intent or format_sentence("review.trial.over", number=move)

    def _describe_cards(self, intent: Intent) -> Message:
        if intent.player is not None or intent.kind == IntentKind.HAND:
            return self._annotated_deal.format_hand(self._position, intent.player or 0)
        if intent.card:
            return self._annotated_deal.format_card(self._position, intent.card)
        if intent.half_suit:
            return self._annotated_deal.format_half_suit(self._position, intent.half_suit)
        return self._annotated_deal.format_hands(self._position)
