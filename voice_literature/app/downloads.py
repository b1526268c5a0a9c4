"""Confirm and run the downloads of the speech model and the natural voices."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial

from voice_literature.dialogue.controller import InteractionController
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import prompt_offer, prompt_yes_no, send_cancellation
from voice_literature.dialogue.user_interface import WaitOptions
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.settings.schema import Settings
from voice_literature.storage import models, voices
from voice_literature.storage.models import ModelCatalogEntry, load_model_catalog


async def download_with_progress[T](
    dialogue: DialogueManager, start_message: Message, install: Callable[[Callable[[int], None], threading.Event], T]
) -> T:
    """Run `install(report_percent, cancel_event)` on a thread, announcing progress.

    The player can cancel it by saying "cancel" or "no".
    """
    loop, progress_event, cancel_event = asyncio.get_running_loop(), asyncio.Event(), threading.Event()
    pending_percents: list[int] = []

    def report_percent(percent: int) -> None:
        pending_percents.append(percent)
        loop.call_soon_threadsafe(progress_event.set)

    install_future = loop.run_in_executor(None, install, report_percent, cancel_event)
    install_future.add_done_callback(lambda _: progress_event.set())
    try:
        await dialogue.send_message(start_message)
        while not install_future.done():
            intent = await dialogue.receive_intent(WaitOptions(stop_event=progress_event, is_required=False))
            progress_event.clear()
            if isinstance(intent, Intent) and intent.kind in (IntentKind.CANCEL, IntentKind.NO):
                cancel_event.set()
            elif pending_percents and not install_future.done():
                percent = pending_percents.pop()
                pending_percents.clear()
                await dialogue.send_message(format_sentence("menu.model.progress", percent=percent))
        return install_future.result()
    finally:
        cancel_event.set()
        install_future.cancel()


async def offer_model_download(
    dialogue: DialogueManager, ui: InteractionController, entry: ModelCatalogEntry | None = None
) -> None:
    """Offer `entry`, by default the catalog's first, then install and use it. Failure is reported, not raised."""
    entry = entry or load_model_catalog()[0]
    offer = format_sentence("menu.model.offer", megabytes=entry.megabytes, site=entry.site)
    if not await prompt_offer(dialogue, offer, format_sentence("menu.model.about")):
        await dialogue.send_message(format_sentence("menu.model.declined"))
        return
    try:
        directory = await download_with_progress(
            dialogue, format_sentence("menu.model.started"), partial(models.install_model, entry)
        )
    except PlayerError as error:
        await dialogue.send_message(join_messages(Message.from_text(str(error)), format_sentence("menu.model.typing")))
    else:
        await ui.use_model(directory)
        await dialogue.send_message(format_sentence("menu.model.done"))


async def refuse_natural_voices(dialogue: DialogueManager, requested: Settings) -> bool:
    """Return whether `requested` can be applied in the standalone app, which cannot run Piper."""
    if requested.natural_voices:
        await dialogue.send_message(format_sentence("standalone.no_natural_voices"))
    return not requested.natural_voices


async def confirm_natural_voices(dialogue: DialogueManager, requested: Settings) -> bool:
    """Return whether `requested` can be applied, downloading any missing natural voices.

    It writes to this machine, so it must not be registered for a guest.
    """
    if dialogue.settings.natural_voices or not requested.natural_voices:
        return True
    if missing_package_message := voices.check_piper():
        await dialogue.send_message(missing_package_message)
        return False
    if not voices.list_missing_files():
        return True
    if not await prompt_yes_no(dialogue, join_messages(voices.format_download_offer(), format_sentence("voices.ask"))):
        await send_cancellation(dialogue, format_sentence("voices.declined"))
        return False
    try:
        with dialogue.enter_activity():
            await download_with_progress(dialogue, format_sentence("voices.started"), voices.install_voices)
    except PlayerError as error:
        await dialogue.send_message(Message.from_text(str(error)))
        return False
    return True
