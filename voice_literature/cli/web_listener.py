"""Opens the socket of `web` with the port, token and certificate of its previous run."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.storage import web_link
from voice_literature.storage.files import describe_os_error, format_path


@dataclass(frozen=True, slots=True)
class WebListener:
    server_socket: LimitedSocket
    token: str
    tls: ssl.SSLContext | None
    notices: list[Message]
    """Why the link differs from the previous run's, or will differ in the next."""


@contextmanager
def open_web_listener(bind: str, port: int | None, access: AccessConfig, *, new_link: bool) -> Iterator[WebListener]:
    """`port` overrides the stored port for this run. `new_link` discards all stored values."""
    path, notices = web_link.get_web_link_path(), []
    stored = None if new_link else web_link.load_web_link()
    if stored is None and not new_link and path.is_file():
        notices.append(format_sentence("friends.link.unreadable", file=format_path(path)))
    link = stored or web_link.create_web_link()
    ports = (link.port, 0) if port is None else (port,)
    with LimitedSocket.bind_first_free_port(bind, ports) as server_socket:
        link = replace(link, port=link.port or server_socket.port)
        if port is None and link.port != server_socket.port:
            notices.append(format_sentence("friends.link.port_taken", port=link.port))
        tls = access.certificate
        if tls is None and (access.https_only or not server_socket.is_loopback):
            # Imported here, since it would slow the usual start on loopback.
            from voice_literature.multiplayer.network.authentication import create_server_context, renew_identity

            identity = renew_identity(link.identity)
            link, tls = replace(link, identity=identity), create_server_context(identity)
        if link != stored:
            try:
                web_link.save_web_link(link)
            except OSError as error:
                cause = describe_os_error(error)
                notices.append(format_sentence("friends.link.unsaved", file=format_path(path), cause=cause))
        yield WebListener(server_socket, link.token, tls, notices)
