"""The dialogue of a browser at a club: its menu, between visits to tables."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from voice_literature.dialogue.user_interface import SessionExit
from voice_literature.multiplayer.activities.browser_guest import LEFT, BrowserGuest
from voice_literature.multiplayer.club.menu import PRIVATE, choose_table, describe_opened_table
from voice_literature.multiplayer.club.messages import TableSummary
from voice_literature.multiplayer.club.supervisor import Club
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import ChangeSettings
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.prompts import prompt_for_name
from voice_literature.multiplayer.table import Table
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind


class _Destination(NamedTuple):
    table: Table
    token: str = ""
    """The invitation token with which a visitor who has no seat enters."""
    greeting: Message | None = None


class BrowserVisitor:
    def __init__(self, guest: BrowserGuest, club: Club) -> None:
        self._guest = guest
        self._app, self._dialogue = guest.app, guest.app.dialogue
        self._club = club
        self._name: str | None = None

    async def run(self, token: str) -> str:
        """Start at the table of the link's `token`, else at the browser's own, else at the menu.

        Returns `LEFT` when the visitor quits. Raises `TableStoppedError` if their table restarts.
        """
        self._dialogue.reset_state()
        if table := self._club.find_invited_table(token) or self._find_own_table():
            await self._visit_table(table, token)
        with suppress(SessionExit):
            while destination := await self._choose_destination():
                await self._visit_table(*destination)
        await self._app.ui.send_message(format_sentence("club.goodbye"), self._dialogue.context)
        return LEFT

    def _find_own_table(self) -> Table | None:
        table = self._club.find_visited_table(self._guest.digest)
        return table if table and table.state.get_join_status(self._guest.digest) else None

    async def _visit_table(self, table: Table, token: str, greeting: Message | None = None) -> None:
        await self._guest.visit_table(table, lambda: token, self._name, greeting)
        self._name = self._name or self._guest.seated_name

    async def _choose_destination(self) -> _Destination | None:
        """Return None after `abandoned_seconds` with no choice, which frees the page for another visitor."""
        dialogue = self._dialogue
        dialogue.update_display(title=format_sentence("club.title"))
        with suppress(TimeoutError):
            async with asyncio.timeout(self._club.limits.abandoned_seconds):
                while True:
                    self._name = self._name or await prompt_for_name(dialogue)
                    try:
                        if self._name and (destination := await self._run_menu(self._name)):
                            return destination
                    except JoinError as rejection:
                        await dialogue.send_message(Message.from_text(str(rejection)))
        return None

    async def _run_menu(self, name: str) -> _Destination | None:
        """Raises `JoinError` if the chosen table is gone, or past a limit."""
        club, own_table = self._club, self._find_own_table()

        async def list_tables() -> list[TableSummary]:
            own_token = own_table and own_table.state.invitation.token
            return [summary for summary in club.list_tables() if summary.invitation_token != own_token]

        choice = await choose_table(self._app, list_tables, has_seat=own_table is not None)
        if isinstance(choice, TableSummary):
            table, token = club.find_invited_table(choice.invitation_token), choice.invitation_token
        elif choice.kind == IntentKind.HOST:
            settings, is_listed = ChangeSettings.from_settings(self._dialogue.settings), choice.value != PRIVATE
            new_table = club.open_table(self._guest.digest, self._guest.address, name, settings, is_listed=is_listed)
            return _Destination(new_table, greeting=describe_opened_table(is_listed=is_listed))
        elif choice.kind == IntentKind.CONTINUE:
            table, token = self._find_own_table(), ""
        elif choice.kind == IntentKind.QUIT:
            raise SessionExit
        else:
            if choice.kind != IntentKind.MENU:
                await self._dialogue.send_message(format_sentence("club.only_tables"))
            return None
        if table is None:
            raise JoinError(DisconnectReason.UNKNOWN_TABLE)
        return _Destination(table, token)
