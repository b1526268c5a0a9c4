"""Update and report the player's rating against the bots."""

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.errors import PlayerError
from voice_literature.game.rating import format_rating, format_rating_change
from voice_literature.game.side_swap import REPLAYED_KEY
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.match import Match
from voice_literature.rules.record import compute_game_id
from voice_literature.storage.pending_writes import DataKind, Write, submit_write
from voice_literature.storage.rating import RatingFile


def update_rating(match: Match) -> Message | None:
    """Rate the finished `match`. Return the new rating, or the reason that it is unrated."""
    if match.metadata.get(REPLAYED_KEY):
        return format_sentence("rating.replayed")
    game_id = compute_game_id(match)
    file = RatingFile()

    def write_rating() -> Message:
        return format_rating_change(*file.update(lambda rating: rating.apply_result(match, game_id)))

    try:
        return submit_write(file.path, Write(DataKind.RATING, write_rating), incremental=True)
    except PlayerError as error:
        return Message.from_text(str(error))


async def handle_rating_intent(dialogue: DialogueManager, intent: Intent) -> bool:
    """Report the rating. Return False for any other `intent`."""
    if intent.kind != IntentKind.RATING:
        return False
    try:
        await dialogue.send_message(format_rating(RatingFile().load_rating()))
    except PlayerError as error:
        await dialogue.send_message(Message.from_text(str(error)))
    return True
