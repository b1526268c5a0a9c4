"""The web server interface that hosting needs. The front end injects the implementation."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # Every start imports this module, and only hosting needs these.
    from contextlib import AbstractAsyncContextManager
    from ssl import SSLContext

    from voice_literature.multiplayer.network.access import AccessConfig
    from voice_literature.multiplayer.network.connection_limits import LimitedSocket
    from voice_literature.multiplayer.network.server import JoinCodeVerifier
    from voice_literature.multiplayer.registry import TableRegistry


class HostedSite(Protocol):
    def serve(self, tls: SSLContext, verifier: JoinCodeVerifier) -> AbstractAsyncContextManager[None]:
        """Run the table and serve its guests during the block."""


class BrowserGateway(Protocol):
    def open_site(self, registry: TableRegistry, server_socket: LimitedSocket, access: AccessConfig) -> HostedSite: ...

    def display_qr_code(self, link: str, is_requested: bool) -> None:
        """Draw `link` as a QR code, unless the host's front end displays it already."""
