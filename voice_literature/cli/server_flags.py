"""Options shared by `host` and `web`: bind address, port, TLS and public URL."""

import argparse
from pathlib import Path

from voice_literature.cli.parsing import make_integer_parser
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.nlg.messages import format_phrase


def add_server_arguments(parser: argparse.ArgumentParser, command: str) -> None:
    parser.add_argument("--bind", metavar="ADDRESS", help=get_network_flag_help(f"{command}_bind"))
    parser.add_argument("--port", type=make_integer_parser(0, 65535), metavar="N", help=get_network_flag_help("port"))
    parser.add_argument("--cert", type=Path, metavar="FILE", help=get_network_flag_help("cert"))
    parser.add_argument("--key", type=Path, metavar="FILE", help=get_network_flag_help("key"))
    schemes = parser.add_mutually_exclusive_group()
    schemes.add_argument("--https-only", action="store_true", help=get_network_flag_help("https_only"))
    schemes.add_argument("--allow-http", action="store_true", help=get_network_flag_help("allow_http"))
    parser.add_argument("--public-url", metavar="URL", help=get_network_flag_help("public_url"))


def load_access_options(arguments: argparse.Namespace) -> AccessConfig:
    """Build the access configuration. Options absent from `arguments` take their defaults."""
    get_option = vars(arguments).get
    return AccessConfig.from_options(
        get_option("cert"),
        get_option("key"),
        get_option("public_url"),
        https_only=bool(get_option("https_only")),
        allow_http=bool(get_option("allow_http")),
    )


def get_network_flag_help(flag: str) -> str:
    return format_phrase(f"friends.flag.{flag}").full
