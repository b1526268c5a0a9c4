"""Confirmation and disambiguation of low-confidence recognition results."""

from dataclasses import replace

from voice_literature.dialogue.display import DisplayOption, create_yes_no_options
from voice_literature.nlg.messages import Message, SoundCue, format_list, format_sentence, join_messages
from voice_literature.nlg.paraphrases import format_paraphrase, is_quotable
from voice_literature.nlu.affirmation import is_plain_affirmative
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Hearing, Intent
from voice_literature.rules.cards import Card, Suit

DENIAL_KINDS = (IntentKind.NO, IntentKind.CANCEL)
UNCONFIRMED_KINDS = (*DENIAL_KINDS, IntentKind.STOP, IntentKind.WAIT)
"""Never confirmed: a false positive costs nothing, and a delay would defeat their purpose."""


def needs_confirmation(hearing: Hearing) -> bool:
    intent = hearing.intent
    if intent is None or not (hearing.doubtful or hearing.rivals):
        return False
    has_own_prompt = intent.kind == IntentKind.RESIGN  # Its dialogue always asks for a yes.
    return not (intent.kind in UNCONFIRMED_KINDS or has_own_prompt) or intent.then is not None or bool(hearing.rivals)


def get_reply_topics(hearing: Hearing) -> tuple[str, ...]:
    return ("choice", "which_card", "whom") if hearing.rivals else ()


def format_prompt(hearing: Hearing, context: Context, current_options: tuple[DisplayOption, ...] = ()) -> Message:
    """Return the confirmation prompt. A number is shown as its label in `current_options`."""
    if choices := _format_candidates(hearing, context):
        return format_sentence("dialogue.which", choices=format_list(choices, "or_else"))
    candidate = _list_candidates(hearing)[0]
    labels = {option.intent: option.label for option in current_options}
    if candidate.kind == IntentKind.CHOOSE and candidate in labels:
        return format_sentence("dialogue.did_you_mean", meaning=labels[candidate])
    key = "dialogue.did_you_mean" if is_quotable(candidate) else "dialogue.do_you_want"
    return format_sentence(key, meaning=format_paraphrase(candidate, context))


def format_reprompt(prompt: Message, hearing: Hearing, context: Context) -> Message:
    """Repeat `prompt` after an ambiguous yes, with instructions if there are several candidates."""
    return (
        join_messages(prompt, format_sentence("dialogue.by_position"))
        if _format_candidates(hearing, context)
        else prompt
    )


def list_options(hearing: Hearing, context: Context) -> tuple[DisplayOption, ...]:
    """Return the selectable replies to the confirmation prompt."""
    if not (choices := _format_candidates(hearing, context)):
        return create_yes_no_options()
    candidates = (
        DisplayOption(label, Intent(IntentKind.CHOOSE, number=number)) for number, label in enumerate(choices, 1)
    )
    return (*candidates, DisplayOption(format_sentence("dialogue.neither"), Intent(IntentKind.NO)))


def format_no_match(hearing: Hearing, reprompt: Message | None = None) -> Message:
    """Return the not-understood message, with the closest valid phrases or else the open question, `reprompt`."""
    message = format_sentence("dialogue.not_understood" if hearing.typed else "dialogue.say_again")
    if hearing.suggestions:
        nearest = join_messages(*map(Message.from_text, hearing.suggestions[:-1]), separator="; ")
        last = Message.from_text(hearing.suggestions[-1])
        phrases = format_list((nearest, last), "or_apart") if nearest.full else last
        message = join_messages(message, format_sentence("dialogue.nearest", phrases=phrases))
    elif reprompt:
        message = join_messages(message, reprompt)
    elif hearing.typed:
        message = join_messages(message, format_sentence("dialogue.try_help"))
    return message.attach_cue(SoundCue.NOT_UNDERSTOOD)


def resolve_reply(reply: Hearing, hearing: Hearing, context: Context) -> Intent | None:
    """Return the candidate of `hearing` that `reply` selects, if it selects exactly one."""
    answer, candidates = reply.intent, _list_candidates(hearing)
    if answer is None:
        return None
    if answer.kind == IntentKind.YES:
        is_plain = not reply.doubtful or is_plain_affirmative(reply.text, context.wake_word)
        is_ambiguous = _format_candidates(hearing, context) or reply.rivals
        return candidates[0] if is_plain and not is_ambiguous else None
    if answer in candidates and not reply.rivals:
        return answer
    if reply.doubtful:
        return None
    if answer.kind == IntentKind.CHOOSE and answer.number and answer.number <= len(candidates):
        return candidates[answer.number - 1]
    matches = [candidate for candidate in candidates if _is_matching_answer(answer, candidate)]
    return matches[0] if len(matches) == 1 else None


def resolve_replacement(reply: Hearing, hearing: Hearing) -> Hearing:
    """Return the command given instead of an answer. A lone card or name corrects an unconfirmed ask."""
    answer = reply.intent.then if reply.intent and reply.intent.kind == IntentKind.NO else reply.intent
    if answer and hearing.intent and hearing.intent.kind == IntentKind.ASK:
        answer = apply_correction(hearing.intent, answer)
    return replace(reply, intent=answer)


def apply_correction(ask: Intent, correction: Intent) -> Intent:
    """Return `ask` with the card or player of `correction`; any other `correction` is returned unchanged."""
    if correction.kind not in (IntentKind.ASK, IntentKind.CARD, IntentKind.PLAYER):
        return correction
    player = ask.player if correction.player is None or correction.is_player_implied else correction.player
    card = correction.card or ask.card
    if card and correction.rank and not correction.card and card.suit is not Suit.NONE:
        card = Card(correction.rank, card.suit)
    if card and correction.suit and not correction.card and card.suit is not Suit.NONE:
        card = Card(card.rank, correction.suit)
    more = correction.more_cards if card != ask.card else correction.more_cards or ask.more_cards
    return Intent(IntentKind.ASK, player=player, card=card, more_cards=more)


def _list_candidates(hearing: Hearing) -> tuple[Intent, ...]:
    """Return the candidate intents, except those that are a partial form of another."""
    candidates = (hearing.intent, *hearing.rivals) if hearing.intent else ()
    partial_forms = {
        part
        for complete in candidates
        if complete.player is not None and complete.card
        for part in (replace(complete, player=None), replace(complete, card=None))
    }
    return tuple(candidate for candidate in candidates if candidate not in partial_forms)


def _format_candidates(hearing: Hearing, context: Context) -> list[Message]:
    """Return the candidates' labels if there are several and all differ, else an empty list."""
    candidates = _list_candidates(hearing)
    labels = [format_paraphrase(candidate, context) for candidate in candidates]
    return labels if len(set(labels)) == len(candidates) > 1 else []


def _is_matching_answer(answer: Intent, candidate: Intent) -> bool:
    if answer.kind == IntentKind.CHOOSE:
        return candidate.card is not None and candidate.card.rank == answer.number
    if answer.kind == IntentKind.CARD and answer.card is None:
        return candidate.card is not None and candidate.card.rank == answer.rank
    if answer.kind == IntentKind.CARD:
        return answer.card == candidate.card
    return answer.kind == IntentKind.PLAYER and answer.player == candidate.player
