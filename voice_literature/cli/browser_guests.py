"""Injects the guest web server into hosting, importing it only when a table is opened."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from voice_literature.app.browser_gateway import HostedSite
from voice_literature.app.session import StartupConfig
from voice_literature.errors import PlayerError
from voice_literature.settings.schema import Settings
from voice_literature.storage import models

if TYPE_CHECKING:
    from voice_literature.multiplayer.network.access import AccessConfig
    from voice_literature.multiplayer.network.connection_limits import LimitedSocket
    from voice_literature.multiplayer.registry import TableRegistry


@dataclass(frozen=True, slots=True)
class WebGuests:
    """Implements `BrowserGateway`. Guests get speech recognition even if the host is text-only."""

    settings: Settings
    model: Path | None
    in_terminal: bool = True

    def open_site(self, registry: TableRegistry, server_socket: LimitedSocket, access: AccessConfig) -> HostedSite:
        from voice_literature.frontends.web.table_site import TableSite

        try:
            model = models.find_model(self.model, self.settings.model)
        except PlayerError:
            model = None
        return TableSite(registry, server_socket, access, model)

    def display_qr_code(self, link: str, is_requested: bool) -> None:
        from voice_literature.cli.qr_code import print_qr_code, should_print_qr_code

        if self.in_terminal and (is_requested or should_print_qr_code(self.settings)):
            print_qr_code(link)


def create_web_guests(start: StartupConfig, *, in_terminal: bool = True) -> WebGuests:
    return WebGuests(start.settings, start.model, in_terminal)
