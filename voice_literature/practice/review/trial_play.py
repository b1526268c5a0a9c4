"""Resumes play from a position of a finished deal, on a copy that is never saved."""

import contextlib
from dataclasses import replace

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.game.game_dialogue import GameDialogue
from voice_literature.game.hooks import GameHooks
from voice_literature.game.runner import BotScheduler, GameRunner
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.coach.seat_coach import SeatCoach
from voice_literature.practice.narration import NavigationInterrupt, create_option
from voice_literature.rules.deal import Deal
from voice_literature.rules.match import Match
from voice_literature.rules.moves import get_move
from voice_literature.rules.ruleset import Mode

_RETURN_INTENTS = (IntentKind.DONE, IntentKind.REVIEW)


def create_trial_match(match: Match, deal: Deal, move: int) -> Match:
    """Copy `deal` up to before `move` as a Practice match, where the coach compensates for forgotten asks."""
    rules = replace(match.rules, target_score=None, ties="draw")
    trial_deal = Deal(rules, deal.dealt, deal.initial_board.turn)
    for event in deal.events[: move - 1]:
        trial_deal.play(get_move(event))
    return Match(rules, Mode.PRACTICE, match.names, [trial_deal], dict(match.metadata))


async def run_trial(dialogue: DialogueManager, position: Match, schedule_bots: BotScheduler) -> Intent | None:
    """Play `position`. Return a navigation intent, or None to return to the review."""

    async def handle_return(intent: Intent) -> bool:
        if intent.kind in _RETURN_INTENTS:
            raise NavigationInterrupt(intent)
        return False

    runner = GameRunner(position, lambda: None, lambda: dialogue.settings, schedule_bots)
    hooks = GameHooks(get_record=lambda: position, options=(create_option("back_to_review", Intent(IntentKind.DONE)),))
    game_dialogue = GameDialogue(
        dialogue, runner.attach_client(0), SeatCoach(dialogue, handle_return), handle_return, ("trial",), hooks
    )
    with contextlib.suppress(NavigationInterrupt):
        return await runner.run_with_dialogue(game_dialogue.run())
    return None
