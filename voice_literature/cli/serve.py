"""`voice-literature serve`: runs a club server."""

import argparse
import asyncio
import gc
import ssl
from pathlib import Path

from voice_literature.cli.event_loop import run_until_stopped
from voice_literature.cli.parsing import get_flag_help, make_integer_parser
from voice_literature.cli.server_flags import add_server_arguments, load_access_options
from voice_literature.frontends.web.app_files import AppFiles
from voice_literature.frontends.web.club_site import ClubSite
from voice_literature.multiplayer.club.messages import APP_PATH, CLUB_PATH
from voice_literature.multiplayer.club.supervisor import Club
from voice_literature.multiplayer.limits import ServerLimits
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.multiplayer.network.addresses import ServerAddress, list_local_addresses, resolve_bind_address
from voice_literature.multiplayer.network.authentication import create_server_context, renew_identity
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.storage.club_database import ClubDatabase, open_club_database
from voice_literature.storage.log import add_stderr_handler
from voice_literature.storage.models import find_model
from voice_literature.storage.settings_file import SettingsFile

DEFAULT_PORT = 24650
FULL_COLLECTION_SECONDS = 600
LIMIT_FLAGS = ("tables", "pages", "microphones")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, "host")
    parser.add_argument("--app", type=Path, metavar="FOLDER", help=format_phrase("club.flag.app").full)
    parser.add_argument("--model", type=Path, metavar="FOLDER", help=get_flag_help("model"))
    for name in LIMIT_FLAGS:
        default = getattr(ServerLimits(), name)
        help_text = format_phrase(f"club.flag.{name}", default=default).full
        parser.add_argument(
            f"--{name}", type=make_integer_parser(0, 2000), default=default, metavar="N", help=help_text
        )


def run(arguments: argparse.Namespace) -> int:
    add_stderr_handler()
    run_until_stopped(_serve_club(arguments))
    return 0


async def _serve_club(arguments: argparse.Namespace) -> None:
    access, app_files = load_access_options(arguments), arguments.app and AppFiles(arguments.app)
    model = find_model(arguments.model, SettingsFile().load_settings()[0].model)
    limits = ServerLimits(**{name: getattr(arguments, name) for name in LIMIT_FLAGS})
    port = DEFAULT_PORT if arguments.port is None else arguments.port
    with (
        open_club_database() as database,
        LimitedSocket.bind_first_free_port(resolve_bind_address(arguments.bind), (port,)) as server_socket,
    ):
        address = ServerAddress(list_local_addresses(server_socket.host)[0], server_socket.port)
        _disable_full_collections()
        site = ClubSite(Club(database, limits), server_socket, access, address, model, app_files)
        async with site.serve(_create_tls_context(database, access)):
            print(format_sentence("friends.link.open", link=site.build_link(CLUB_PATH)).full, flush=True)
            if app_files:
                print(format_sentence("club.server.app", link=site.build_link(APP_PATH)).full, flush=True)
            if model is None:
                print(format_sentence("club.server.no_model").full, flush=True)
            while True:
                await asyncio.sleep(FULL_COLLECTION_SECONDS)
                gc.collect()


def _disable_full_collections() -> None:
    """A full garbage collection pauses 400 tables for over 100 ms, and a rush of new connections would start one.

    The younger generations are collected often, so that each pause is short.
    """
    gc.freeze()
    gc.set_threshold(700, 1, 2**31 - 1)


def _create_tls_context(database: ClubDatabase, access: AccessConfig) -> ssl.SSLContext:
    """The self-signed certificate is stored, so that a browser warns about it only once."""
    if access.certificate:
        return access.certificate
    stored_identity = database.read_identity()
    if (identity := renew_identity(stored_identity)) != stored_identity:
        database.save_identity(identity)
    return create_server_context(identity)
