"""Announces the join code, the browser link and the address to the host."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.multiplayer.lobby.client import TableClient
from voice_literature.multiplayer.lobby.panels import InvitationPanel
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent

JOIN_CODE_SPEED = 0.8


@dataclass(frozen=True, slots=True)
class InvitationChannels:
    """The ways in which guests can reach a table."""

    address_message: Message | None = None
    """Where terminal guests connect. None if the table takes no join code."""
    build_link: Callable[[str], str] | None = None
    """Returns the browser link for an invitation token. None if the table serves no browser."""
    display_qr_code: Callable[[str, bool], None] = lambda link, is_requested: None


class InvitationAnnouncer:
    """Does nothing for a guest, whose roster has no invitation."""

    def __init__(self, dialogue: DialogueManager, client: TableClient, channels: InvitationChannels) -> None:
        self._dialogue = dialogue
        self._client = client
        self._channels = channels

    @property
    def panels(self) -> tuple[InvitationPanel, ...]:
        link = self._link
        return (InvitationPanel(link, self._code),) if link and self._client.roster.game_id is None else ()

    async def announce_on_arrival(self) -> None:
        """A club's host who returns to a game has no use for the link yet."""
        if self._client.roster.game_id is None or self._channels.address_message:
            await self.announce_invitation(with_address=True)

    async def announce_invitation(self, *, with_address: bool = False) -> None:
        await self._announce_code()
        if with_address and self._channels.address_message:
            await self._dialogue.send_notice(replace(self._channels.address_message, print_only=True))
        await self._announce_link()

    async def handle_intent(self, intent: Intent) -> bool:
        match intent.kind:
            case IntentKind.JOIN_CODE if self._code:
                await self._announce_code()
            case IntentKind.ADDRESS if address := self._channels.address_message:
                await self._dialogue.send_message(join_messages(address, format_sentence("friends.host.firewall")))
            case IntentKind.LINK | IntentKind.JOIN_CODE | IntentKind.ADDRESS if self._link:
                is_qr_requested = intent.value == "qr"
                needs_advice = self._channels.address_message and not is_qr_requested
                advice = format_sentence("friends.link.advice") if needs_advice else None
                await self._announce_link(is_qr_requested=is_qr_requested, advice=advice)
            case _:
                return False
        return True

    @property
    def _code(self) -> str | None:
        invitation = self._client.roster.invitation
        return invitation.code if invitation and self._channels.address_message else None

    @property
    def _link(self) -> str | None:
        invitation, build_link = self._client.roster.invitation, self._channels.build_link
        return build_link(invitation.token) if invitation and build_link else None

    async def _announce_code(self) -> None:
        """Speak the code slowly, and print it even with captions off so that it can be copied."""
        if self._code:
            message = Message.from_text(format_sentence("friends.code.is", code=self._code).full)
            await self._dialogue.send_message(replace(message, also_printed=True, speed=JOIN_CODE_SPEED))

    async def _announce_link(self, *, is_qr_requested: bool = False, advice: Message | None = None) -> None:
        """Print the link. It is never spoken, because its token is too long to transcribe."""
        if link := self._link:
            line = Message.from_text(format_sentence("friends.link.is", link=link).full)
            await self._dialogue.send_notice(replace(line, print_only=True))
            if is_qr_requested or self._client.roster.game_id is None:
                self._channels.display_qr_code(link, is_qr_requested)
            await self._dialogue.send_message(join_messages(format_sentence("friends.link.shown"), advice))
