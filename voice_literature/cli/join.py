"""`voice-literature join`, and the menu's "join a game"."""

import argparse

from voice_literature.app.context import AppContext
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_name_argument, add_ui_arguments
from voice_literature.cli.server_flags import get_network_flag_help
from voice_literature.multiplayer.activities.joining import join_table
from voice_literature.multiplayer.club.client import visit_club
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.client import open_club_session, parse_club_link
from voice_literature.nlu.intents import Intent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("address", nargs="?", metavar="ADDRESS:PORT", help=get_network_flag_help("address"))
    parser.add_argument("--code", metavar="WORDS", help=get_network_flag_help("code"))
    add_name_argument(parser)
    parser.add_argument("--bind", metavar="ADDRESS", help=get_network_flag_help("join_bind"))
    add_ui_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.address and (club_link := parse_club_link(arguments.address)):
        return run_app(arguments, lambda app: _join_club(app, *club_link, arguments.name))
    address = None if arguments.address is None else ServerAddress.from_string(arguments.address)
    return run_app(arguments, lambda app: join_table(app, address, arguments.bind, arguments.code, arguments.name))


async def _join_club(app: AppContext, url: str, invitation: str | None, name: str | None) -> Intent | None:
    async with open_club_session(url) as open_connection:
        return await visit_club(app, open_connection, url, invitation, name=name)
