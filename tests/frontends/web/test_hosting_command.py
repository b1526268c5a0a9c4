"""`voice-literature host` and `web` as processes: restarts, and a real reverse proxy."""

import asyncio
import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.certificates import write_certificate
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import LOOPBACK, run_with_timeout, wait_until
from tests.support.process_cluster import ProcessCluster
from voice_literature.frontends.web.qr import render_qr_lines
from voice_literature.multiplayer.network.addresses import ServerAddress

GUIDE = Path(__file__).parents[3] / "docs" / "guide" / "friends.md"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
NGINX_CONFIG = """
daemon off; master_process off; pid {directory}/nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path {directory}; proxy_temp_path {directory}; fastcgi_temp_path {directory};
    uwsgi_temp_path {directory}; scgi_temp_path {directory};
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate {cert}; ssl_certificate_key {key};
        {location}
    }}
}}"""


@run_with_timeout
async def test_a_browser_keeps_its_seat_over_a_crash_and_gets_a_record_after_the_table_closed(tmp_path):
    with ProcessCluster(tmp_path, ("Omar",)) as cluster:
        omar = cluster.host
        _, address = await cluster.start_host("--port", 0, "--players", 4, "--seed", 1)
        restart_arguments = ("host", "--text", "--bind", LOOPBACK, "--port", ServerAddress.from_string(address).port)
        async with HttpBrowser() as browser:
            tab = await browser.join_table(cluster.link, "Asha")
            omar.type_lines("QR code", "start")
            await tab.expect_message("Your turn")
            assert "\n".join(render_qr_lines(cluster.link)) in omar.output
            hand = (await wait_until(lambda: tab.view["hand"]))["groups"]

            omar.restart_process(*restart_arguments)
            await omar.expect_output("Your table is open again.")
            await tab.open_connection(is_reconnect=True)
            await tab.expect_message("Your turn")
            assert tab.view["hand"]["groups"] == hand

            await tab.type_line("quit", "your seat is kept")
            await omar.expect_output("Asha is away.")
            omar.type_lines("let Asha in")
            await omar.expect_output("Nobody is asking for that seat.")
            omar.type_lines("lend Asha", "resign", "yes")
            await omar.expect_output("The record is kept for Asha")
            omar.type_lines("quit")
            assert await omar.wait_for_exit() == 0

            omar.restart_process(*restart_arguments)
            await omar.expect_output("start when everyone is here", times=2)
            assert omar.output.count("open again") == 1
            tab = await browser.open_tab(cluster.link)
            await tab.expect_message("Ask the host for the new one")
            await tab.expect_close("ended")
            assert json.loads(tab.find_panel("record")["content"])["players"][-1] == "Omar"
    assert not list(omar.home.glob("*.log"))


@contextlib.asynccontextmanager
async def run_nginx(directory, port, location):
    """Run nginx during the block, and yield a client context that trusts its certificate."""
    cert, key, client_context = write_certificate(directory)
    settings = directory / "nginx.conf"
    settings.write_text(NGINX_CONFIG.format(directory=directory, port=port, cert=cert, key=key, location=location))
    command = NGINX, "-p", directory, "-e", directory / "errors.txt", "-c", settings
    with subprocess.Popen(command) as process:
        try:
            await wait_until(lambda: process.poll() is not None or (directory / "nginx.pid").exists())
            assert process.poll() is None, (directory / "errors.txt").read_text()
            yield client_context
        finally:
            process.terminate()


@pytest.mark.skipif(
    not NGINX and not (os.environ.get("CI") == "true" and sys.platform == "linux"), reason="needs nginx"
)
@run_with_timeout
async def test_the_guides_recipe_works_behind_nginx_and_so_does_a_bare_proxy(tmp_path):
    [recipe] = re.findall(r"```nginx\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        port = probe.getsockname()[1]
    public = f"https://{LOOPBACK}:{port}/cards"
    with ProcessCluster(tmp_path, ("Omar",)) as cluster:
        _, address = await cluster.start_host("--port", 0, "--public-url", public)
        assert cluster.link.startswith(f"{public}/")
        recipe = recipe.replace(f"{LOOPBACK}:24648", address)
        bare = f"location /cards/ {{ proxy_pass http://{address}; }}"
        for name, location, polling in (("Asha", recipe, False), ("Bob", bare, True)):
            async with (
                run_nginx(tmp_path / name, port, location) as client_context,
                HttpBrowser(ssl=client_context) as browser,
            ):
                assert (await browser.fetch_url(f"{cluster.link}views/hand.js")).status == 200
                assert (await browser.fetch_url(cluster.link[:-1])).url == (await browser.fetch_url(cluster.link)).url
                tab = await browser.join_table(cluster.link, name, polling=polling)
                await tab.type_line("chat hello", "Hello")
                await cluster.host.expect_output(f"{name} says: Hello")
                assert tab.view["audio"]["secure"] is None


@run_with_timeout
async def test_web_listens_on_loopback_only_and_with_bind_gives_a_link_for_a_phone(tmp_path):
    with ProcessCluster(tmp_path, ("Omar", "Asha")) as cluster:
        omar, asha = cluster.players
        omar.start("web", "--no-browser")
        asha.start("web", "--no-browser", "--bind", LOOPBACK, "--https-only")
        await asyncio.gather(*(player.expect_output("Control C") for player in cluster.players))
        processes = [psutil.Process(omar.process.pid)]
        processes += processes[0].children()
        assert {c.laddr.ip for item in processes for c in item.net_connections("inet")} == {LOOPBACK}
        assert "Link:" not in omar.output
        async with HttpBrowser(ssl=False) as phone:
            [link] = re.findall("Link: (https://.*)", asha.output)
            await (await phone.open_tab(link.strip(), polling=True)).expect_message("Voice Literature")
