"""Dialogue for one drill question: announce the asks, prompt, and collect the answer."""

from dataclasses import replace
from functools import partial

from voice_literature.dialogue.display import DisplayOption, create_yes_no_options
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.user_interface import WAIT_FOREVER, InputStatus, WaitOptions
from voice_literature.game import pacing
from voice_literature.game.claim_dialogue import compose_claim
from voice_literature.nlg import announcements
from voice_literature.nlg.messages import Message, SoundCue, format_list, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_number, format_rank
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.ask_sequences import DECK, PLAYER_COUNT
from voice_literature.practice.drills.difficulty import DrillDifficulty
from voice_literature.practice.drills.questions import CANT_TELL, FORGOT, NONE, AnswerPart, DrillQuestion
from voice_literature.practice.narration import (
    NavigationInterrupt,
    abort_on_cant_tell,
    announce_and_wait,
    create_option,
)
from voice_literature.rules.cards import Card, Rank
from voice_literature.rules.moves import Asked
from voice_literature.rules.view import SeatSnapshot

ANSWER_TIMEOUT_SECONDS = 20.0
"""Silence after which the drill pauses."""
NEXT_PART_TIMEOUT_SECONDS = 2.0
"""Timeout for the next name or card of a spoken answer, before prompting for it."""
MAX_COUNT_OPTION = 16
SKIP_INTENT = Intent(IntentKind.SKIP)


async def announce_asks(dialogue: DialogueManager, question: DrillQuestion, difficulty: DrillDifficulty) -> None:
    """Announce the asks of `question` as in a game, each replacing the last on screen."""
    for asked in question.sequence.asks:
        message = replace(format_ask_announcement(asked, question.snapshot), speed=difficulty.speed)
        is_last = asked is question.sequence.asks[-1]
        await announce_sequence_step(dialogue, message, difficulty.delay_seconds if is_last else 0.0)


def format_ask_announcement(asked: Asked, snapshot: SeatSnapshot) -> Message:
    return replace(
        announcements.format_question(asked, snapshot),
        cue=SoundCue.HIT if asked.hit else SoundCue.MISS,
        seat_position=(asked.ask.by, len(snapshot.names)),
        clears_screen=True,
    )


async def announce_sequence_step(dialogue: DialogueManager, message: Message, delay_seconds: float = 0.0) -> None:
    """Send `message`, then wait its gap and `delay_seconds`. A pause skips the sequence, since recall has decayed."""
    gap_seconds = pacing.compute_gap_seconds(message, dialogue) / message.speed + delay_seconds
    is_step_mode = pacing.is_step_mode(dialogue)
    if intent := await announce_and_wait(dialogue, message, None if is_step_mode else gap_seconds, IntentKind.SKIP):
        if intent.kind != IntentKind.SKIP:
            await pause_until_resumed(dialogue)
        raise NavigationInterrupt(SKIP_INTENT)


async def pause_until_resumed(dialogue: DialogueManager) -> None:
    notice, resuming_kinds = format_sentence("drill.paused"), (IntentKind.GO_ON, IntentKind.YES, IntentKind.SKIP)
    with dialogue.enter_subdialogue("paused"), dialogue.use_reprompt(notice):
        await dialogue.send_message(notice)
        while not isinstance(intent := await dialogue.receive_intent(), Intent) or intent.kind not in resuming_kinds:
            pass


async def prompt_for_answer(dialogue: DialogueManager, question: DrillQuestion) -> list[AnswerPart]:
    """Return the answer's parts once complete or wrong. Raises `NavigationInterrupt` on a skip."""
    prompt = replace(question.text, clears_screen=True)
    if question.topic == "claim":
        return await _prompt_for_claim(dialogue, question, prompt)
    with (
        dialogue.use_display(prompt=question.text, options=_build_options(question)),
        dialogue.use_reprompt(format_question_with_help(question)),
    ):
        return await _collect_answer_parts(dialogue, question, prompt)


def format_feedback(question: DrillQuestion, answer_parts: list[AnswerPart]) -> Message:
    """Grade `answer_parts`. "Can't tell" and "forgot" get the solution without an error cue."""
    if set(answer_parts) == question.answer:
        success_message = format_sentence("drill.right").attach_cue(SoundCue.HIT)
        return join_messages(success_message, question.reasoning if CANT_TELL in answer_parts else None)
    if CANT_TELL in answer_parts or FORGOT in answer_parts:
        numbers = [part for part in question.answer if isinstance(part, int)]
        answer = format_answer_parts([*sorted(numbers)], question)
        return join_messages(answer and format_sentence("drill.it_is", answer=answer), question.reasoning)
    wrong_parts = format_answer_parts([part for part in answer_parts if part not in question.answer], question)
    message = format_sentence("drill.not_that", answer=wrong_parts) if wrong_parts else format_sentence("drill.wrong")
    return join_messages(message.attach_cue(SoundCue.MISS), question.reasoning)


def _build_options(question: DrillQuestion) -> tuple[DisplayOption, ...]:
    create_named_intent, half_suit = partial(Intent, IntentKind.NAMED), question.half_suit
    if question.topic == "answer_who":
        names = (announcements.format_seat_name(seat, question.snapshot) for seat in range(PLAYER_COUNT))
        answers = [DisplayOption(name, create_named_intent(player=seat)) for seat, name in enumerate(names)]
        answers.append(create_option("cant_tell"))
    elif question.topic == "answer_count":
        max_count = max(MAX_COUNT_OPTION, *map(len, question.sequence.final_hands))
        answers = [
            DisplayOption(Message.from_text(str(n)), create_named_intent(number=n)) for n in range(max_count + 1)
        ]
    elif half_suit:
        answers = [
            DisplayOption(format_card(card), create_named_intent(card=card)) for card in DECK.half_suits[half_suit]
        ]
        answers.append(create_option("none"))
    else:
        answers = [*create_yes_no_options(), create_option("cant_tell")]
    return (*answers, create_option("forgot"), create_option("skip"), create_option("finish"))


async def _collect_answer_parts(
    dialogue: DialogueManager, question: DrillQuestion, prompt: Message
) -> list[AnswerPart]:
    answer_parts: list[AnswerPart] = []
    await dialogue.send_message(prompt)
    while set(answer_parts) != question.answer and question.answer.issuperset(answer_parts):
        if answer_parts and not dialogue.has_pending_input:
            if not dialogue.is_typed and (
                next_intent := await dialogue.receive_intent(WaitOptions(NEXT_PART_TIMEOUT_SECONDS, is_required=False))
            ):
                if isinstance(next_intent, Intent):
                    dialogue.push_intent(next_intent)
            else:
                partial_answer = format_sentence("drill.so_far", answer=format_answer_parts(answer_parts, question))
                await dialogue.send_message(
                    join_messages(partial_answer, format_sentence(f"drill.more.{question.topic}"))
                )
        answer_parts += await _wait_for_answer_parts(dialogue, question)
    # Remaining intents of the same utterance also belong to the answer.
    while dialogue.has_pending_input and isinstance(extra_intent := await dialogue.receive_intent(), Intent):
        if extra_intent.kind != IntentKind.NAMED:
            dialogue.push_intent(extra_intent)
            break
        answer_parts += _extract_answer_parts(extra_intent, question)
    return answer_parts


def format_question_with_help(question: DrillQuestion) -> Message:
    return join_messages(question.text, format_sentence(f"drill.answer_with.{question.topic}"))


def format_answer_parts(parts: list[AnswerPart], question: DrillQuestion) -> Message | None:
    """Format the cards, seats or count in `parts`, so that the player can check the recognition."""
    distinct, suit = dict.fromkeys(parts), question.half_suit and question.half_suit.suit
    words = [
        format_rank(card.rank) if card.suit is suit else format_card(card)
        for card in distinct
        if isinstance(card, Card)
    ]
    for number in (part for part in distinct if isinstance(part, int)):
        is_seat = question.topic == "answer_who"
        words.append(announcements.format_seat_name(number, question.snapshot) if is_seat else format_number(number))
    return format_list(words) if words else None


async def _wait_for_answer_parts(dialogue: DialogueManager, question: DrillQuestion) -> list[AnswerPart]:
    wait, is_paused = WaitOptions(ANSWER_TIMEOUT_SECONDS), False
    while True:
        with dialogue.enter_subdialogue(*(["paused"] if wait is WAIT_FOREVER else [])):
            intent = await dialogue.receive_intent(wait)
        if isinstance(intent, InputStatus):
            continue
        if intent is None or (intent.kind == IntentKind.STOP and not dialogue.is_typed):
            wait, is_paused = WAIT_FOREVER, True
            await dialogue.send_notice(format_sentence("drill.paused"))
        elif parts := _extract_answer_parts(intent, question):
            return parts
        elif intent.kind == IntentKind.SKIP or (is_paused and intent.kind == IntentKind.GO_ON):
            raise NavigationInterrupt(SKIP_INTENT)
        elif intent.kind in (IntentKind.WAIT, IntentKind.STOP):
            wait = WAIT_FOREVER
            await dialogue.send_notice(format_sentence("dialogue.no_hurry"))
        else:
            await dialogue.send_message(format_question_with_help(question))


def _extract_answer_parts(intent: Intent, question: DrillQuestion) -> list[AnswerPart]:
    """Return the answer parts in `intent`; empty if it does not answer `question`."""
    match intent.kind, question.topic:
        case IntentKind.NO, _ if intent.then:
            return _extract_answer_parts(intent.then, question)
        case IntentKind.NAMED, _ if intent.text and question.half_suit:
            suit = intent.suit or question.half_suit.suit
            return [Card(Rank[rank.upper()], suit) for rank in intent.text.split()]
        case IntentKind.NAMED, _:
            return [part for part in (intent.card, intent.player, intent.number) if part is not None]
        case IntentKind.CANT_TELL, _ if intent.value == FORGOT:
            return [FORGOT]
        case IntentKind.NO, "answer_cards":
            return [NONE]
        case IntentKind.AGREE, "answer":
            return [IntentKind.YES]
        case (("yes" | "no"), "answer") | (("cant_tell" | "none"), _):
            return [intent.kind]
        case _:
            return []


async def _prompt_for_claim(dialogue: DialogueManager, question: DrillQuestion, prompt: Message) -> list[AnswerPart]:
    """Collect a claim through the game's claim dialogue, which confirms it and has no timeout."""

    async def handle_skip(intent: Intent) -> bool:
        if intent.kind in (IntentKind.SKIP, IntentKind.CANCEL):
            raise NavigationInterrupt(SKIP_INTENT)
        return False

    await dialogue.send_message(prompt)
    with abort_on_cant_tell(dialogue), dialogue.enter_subdialogue(intent_handler=handle_skip):
        claim_intent = Intent(IntentKind.CLAIM, half_suit=question.half_suit)
        if claim := await compose_claim(dialogue, question.snapshot, claim_intent):
            return list(claim.holders.items())
        raise NavigationInterrupt(SKIP_INTENT)
    return [CANT_TELL]
