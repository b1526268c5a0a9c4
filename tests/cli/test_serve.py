"""`voice-literature serve` as a process: killed, restarted, joined from a terminal, and behind Caddy."""

import asyncio
import contextlib
import os
import re
import ssl
import sys
from pathlib import Path

import aiohttp
import pytest

from tests.support.club import (
    ClubVisitors,
    find_free_port,
    get_sequence_number,
    play_moves,
    run_serve_command,
    serve_club,
)
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import wait_until
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import SendChat
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.storage.files import HOME_VARIABLE

pytestmark = pytest.mark.usefixtures("missing_home")

GUIDE = (Path(__file__).parents[2] / "docs" / "club.md").read_text(encoding="utf-8")
ONE_PROCESS_CADDYFILE, TWO_PROCESS_CADDYFILE = re.findall(r"```caddyfile\n(.*?)```", GUIDE, re.DOTALL)
LOOPBACK_OPTIONS = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
TIMEOUT_SECONDS = 120


def run_scenario(scenario):
    asyncio.run(asyncio.wait_for(scenario(), TIMEOUT_SECONDS))


@contextlib.asynccontextmanager
async def run_caddy(caddyfile, directory, port, *upstream_ports):
    """Run the guide's `caddyfile` as `localhost:port`. Yield a context that trusts only Caddy's authority."""
    caddyfile = caddyfile.replace("club.example.org", f"localhost:{port}")
    caddyfile = re.sub(r"2465(\d)", lambda match: str(upstream_ports[int(match[1])]), caddyfile)
    (directory / "Caddyfile").write_text(LOOPBACK_OPTIONS + caddyfile)
    environment = os.environ | {"XDG_DATA_HOME": str(directory), "XDG_CONFIG_HOME": str(directory)}
    process = await asyncio.create_subprocess_exec("caddy", "run", cwd=directory, env=environment, stderr=-1)
    try:
        while b"certificate obtained successfully" not in (line := await process.stderr.readline()):
            assert line, "Caddy stopped."
        tls = ssl.create_default_context(cafile=directory / "caddy/pki/authorities/local/root.crt")
        while not await can_complete_handshake(port, tls):
            await asyncio.sleep(0.05)
        yield tls
    finally:
        process.kill()
        await process.communicate()


async def can_complete_handshake(port, tls):
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port, ssl=tls, server_hostname="localhost")
    except OSError:
        return False
    writer.transport.abort()
    return True


@pytest.mark.parametrize("stop_method", ["kill", "terminate"])
def test_a_restart_loses_no_move_at_any_table(stop_method):
    port = find_free_port()

    async def scenario():
        async with ClubVisitors(f"http://127.0.0.1:{port}/") as visitors:
            async with run_serve_command("--port", port) as server:
                assert server.link == f"http://127.0.0.1:{port}/club/"
                tables = [await visitors.start_game() for _ in range(3)]
                await tables[0][0].send_command(SendChat("Good luck"))
                await asyncio.gather(*(play_moves(clients, count) for count, clients in enumerate(tables, 1)))
                getattr(server, stop_method)()
                log = (await server.stderr.read()).decode()
            events = [re.sub(r".*: |\b[0-9a-f]{12} ", "", line) for line in log.splitlines()]
            assert events == ["Restored 0 tables.", *["Table opened."] * 3]
            clients = [client for clients in tables for client in clients]
            updates = [client.seat_client.latest_update for client in clients]
            async with run_serve_command("--port", port):
                for client, update in zip(clients, updates, strict=True):
                    await wait_until(lambda: client.seat_client.latest_update is not update)  # noqa: B023
                    assert client.seat_client.latest_update.snapshot == update.snapshot
                await asyncio.gather(*(play_moves(clients, 1) for clients in tables))
                assert [get_sequence_number(host) for host, _ in tables] == [3, 4, 5]

    run_scenario(scenario)


def test_a_terminal_joins_by_the_clubs_link_and_returns_to_its_seat(tmp_path):
    async def join_from_terminal(link):
        command = sys.executable, "-m", "voice_literature", "join", link, "--text", "--name", "Mia"
        environment = os.environ | {HOME_VARIABLE: str(tmp_path / "terminal")}
        return await asyncio.create_subprocess_exec(*command, stdin=-1, stdout=-1, env=environment)

    async def scenario():
        async with serve_club() as club, ClubVisitors(club.url) as visitors:
            await visitors.open_table("Omar")
            for typed_lines in (b"1\n", b""):
                terminal = await join_from_terminal(f"{club.url}club/")
                terminal.stdin.write(typed_lines)
                output = await terminal.stdout.readuntil(b"You are at Omar's table, as Mia.")
                assert (b"1, Omar's table" in output) == bool(typed_lines)
                terminal.kill()
                await terminal.communicate()

    run_scenario(scenario)


def test_the_guides_unit_and_caddyfile_serve_browsers_and_clients_over_trusted_https(tmp_path):
    port, upstream_port = find_free_port(), find_free_port()
    url, flags = f"https://localhost:{port}", re.search(r"ExecStart=\S+ serve (.*)", GUIDE)[1]
    flags = flags.replace("24650", str(upstream_port)).replace("https://club.example.org", url).split()

    async def scenario():
        async with (
            run_serve_command(*flags) as server,
            run_caddy(ONE_PROCESS_CADDYFILE, tmp_path, port, upstream_port) as tls,
            HttpBrowser(ssl=tls) as browser,
            ClubVisitors(f"{url}/", connector=aiohttp.TCPConnector(ssl=tls)) as visitors,
        ):
            assert server.link == f"{url}/club/"
            tab = await browser.open_tab(url)
            await tab.type_line("Omar", "No table is open.")
            await tab.type_line("host a game", "Your table is open")
            assert [cookie["secure"] for cookie in browser.session.cookie_jar] == [True]
            [summary] = await visitors.connector.list_tables()
            guest = await visitors.join_table(summary.invitation_token)
            await tab.type_line("start", "Your teammates are")
            await wait_until(lambda: guest.seat_client and guest.seat_client.latest_update)
            health = await (await browser.fetch_url(f"{url}/health")).json()
            assert (health["status"], health["tables"], health["pages"]) == ("ok", 1, 1)

    run_scenario(scenario)


def test_two_processes_behind_caddy_limit_each_real_address(tmp_path, monkeypatch):
    port = find_free_port()
    url = f"https://localhost:{port}"

    async def scenario():
        async with contextlib.AsyncExitStack() as stack:
            clubs = []
            for name in ("east", "west"):
                monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / name))
                access = AccessConfig.from_options(None, None, f"{url}/{name}", https_only=False)
                clubs.append(await stack.enter_async_context(serve_club(access=access, tables_per_address=1)))
            east, west = clubs
            tls = await stack.enter_async_context(
                run_caddy(TWO_PROCESS_CADDYFILE, tmp_path, port, east.port, west.port)
            )

            async def connect_from(source_address, claimed_address):
                connector = aiohttp.TCPConnector(ssl=tls, local_addr=(source_address, 0))
                headers = {"X-Forwarded-For": claimed_address}
                return await stack.enter_async_context(
                    ClubVisitors(f"{url}/west/", connector=connector, headers=headers)
                )

            host = await (await connect_from("127.0.0.2", "192.0.2.1")).open_table()
            with pytest.raises(JoinError, match="as many tables as the club allows"):
                await (await connect_from("127.0.0.2", "192.0.2.2")).open_table()
            await (await connect_from("127.0.0.3", "192.0.2.1")).open_table("Ana")
            browser = await stack.enter_async_context(HttpBrowser(ssl=tls))
            assert str((await browser.fetch_url(url)).url) == f"{url}/east/club/"
            tab = await browser.open_tab(f"{url}/west/{host.roster.invitation.token}/")
            await tab.type_line("Mia", "You are at Omar's table, as Mia.")
            assert (len(east.tables), len(west.tables)) == (0, 2)

    run_scenario(scenario)
