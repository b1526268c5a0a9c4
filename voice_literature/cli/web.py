"""`voice-literature web`: serves the game to the player's own browser."""

import argparse
import threading
import webbrowser
from contextlib import AsyncExitStack
from pathlib import Path

from voice_literature.app.context import AppContext
from voice_literature.app.first_run import run_initial_setup
from voice_literature.app.session import StartupConfig, create_session, run_session
from voice_literature.cli.browser_guests import create_web_guests
from voice_literature.cli.event_loop import run_until_stopped
from voice_literature.cli.game_flags import add_setup_arguments, apply_game_flags, play_from_flags
from voice_literature.cli.parsing import get_flag_help
from voice_literature.cli.qr_code import print_qr_code, should_print_qr_code
from voice_literature.cli.server_flags import add_server_arguments, get_network_flag_help, load_access_options
from voice_literature.cli.web_listener import WebListener, open_web_listener
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.served_page import open_page_platform
from voice_literature.frontends.web.server import serve_player
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.multiplayer.network.addresses import ALL_INTERFACES, LOOPBACK, ServerAddress, list_local_addresses
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.nlg.messages import format_sentence
from voice_literature.nlu.intents import Intent
from voice_literature.settings.schema import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, "web")
    parser.add_argument("--no-browser", action="store_true", help=get_network_flag_help("no_browser"))
    parser.add_argument("--new-link", action="store_true", help=get_network_flag_help("new_link"))
    parser.add_argument("--game", type=Path, metavar="FILE", help=get_flag_help("game"))
    parser.add_argument("--model", type=Path, metavar="FOLDER", help=get_flag_help("model"))
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    config, access = StartupConfig.load_from_disk(model=arguments.model), load_access_options(arguments)
    apply_game_flags(config.settings, arguments)  # Validate the options before opening a browser.
    bind = LOOPBACK if arguments.bind in (None, "localhost") else arguments.bind
    with open_web_listener(bind, arguments.port, access, new_link=arguments.new_link) as listener:
        run_until_stopped(_serve_session(arguments, config, listener, access))
    return 0


async def _serve_session(
    arguments: argparse.Namespace, config: StartupConfig, listener: WebListener, access: AccessConfig
) -> None:
    async def start_at_menu(app: AppContext) -> Intent | None:
        app.dialogue.preferences.apply_settings(apply_game_flags(app.dialogue.settings, arguments))
        app.seed = arguments.seed
        return await run_initial_setup(app)

    channel, guests = PageChannel(), create_web_guests(config, in_terminal=False)
    server_socket, token = listener.server_socket, listener.token
    async with AsyncExitStack() as stack:
        platform = stack.enter_context(open_page_platform(channel, config.settings, model=config.model, is_guest=False))
        app = create_session(platform, config.settings_file.save_changes, browser_gateway=guests)
        launch_tokens = await stack.enter_async_context(
            serve_player(channel, server_socket, access, token, listener.tls)
        )
        local_host = LOOPBACK if server_socket.host in (ALL_INTERFACES, "::") else server_socket.host
        address = ServerAddress(local_host, server_socket.port)
        for notice in listener.notices:
            print(notice.full, flush=True)
        _print_sentence("open", link=access.build_link(address, token))
        if arguments.bind or access.public_origin:
            _print_network_link(server_socket, access, token, config.settings)
        _print_sentence("running")
        if not arguments.no_browser:
            url = access.build_link(address, launch_tokens.issue_token())
            # With some browsers, `webbrowser.open` blocks until the browser exits.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        if arguments.game:
            await run_session(app, config, lambda app: play_from_flags(app, arguments))
        else:
            await run_session(app, config, start_at_menu, format_sentence("menu.title"))


def _print_network_link(server_socket: LimitedSocket, access: AccessConfig, token: str, settings: Settings) -> None:
    host = list_local_addresses(server_socket.host)[0]
    link = access.build_link(ServerAddress(host, server_socket.port), token)
    _print_sentence("is", link=link)
    if should_print_qr_code(settings):
        print_qr_code(link)
    _print_sentence("this_machine" if host == LOOPBACK and not access.public_origin else "phone")


def _print_sentence(key: str, **fields: object) -> None:
    print(format_sentence(f"friends.link.{key}", **fields).full, flush=True)
