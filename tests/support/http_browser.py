"""A minimal HTTP client that stores cookies and implements the page's protocol."""

import asyncio
import contextlib
import json
import secrets

import aiohttp

from tests.support.loopback import wait_until
from voice_literature.frontends.web.connection import pack_frames, unpack_frames


class HttpBrowser:
    """`options`, such as `ssl`, apply to every request."""

    def __init__(self, *, accepts_cookies=True, **options):
        jar = aiohttp.CookieJar(unsafe=True) if accepts_cookies else aiohttp.DummyCookieJar()
        self.session = aiohttp.ClientSession(cookie_jar=jar)
        self.options = options
        self._tabs = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for tab in self._tabs:
            await tab.close()
        await self.session.close()

    async def fetch_url(self, url, method="GET", **options):
        async with self.session.request(method, url, **self.options | options) as response:
            response.body = await response.read()
        return response

    async def open_tab(self, link, *, polling=False):
        page = await self.fetch_url(link)
        assert page.status == 200, page.body
        self._tabs.append(tab := HttpTab(self, page.url, polling))
        await tab.open_connection()
        return tab

    async def join_table(self, link, name, **options):
        tab = await self.open_tab(link, **options)
        await wait_until(lambda: tab.view.get("hasNameForm"))
        await tab.send_request("named", text=name)
        await tab.expect_message("to start")
        return tab


class HttpTab:
    def __init__(self, browser, url, polling):
        self.url, self.id = url, secrets.token_hex(16)
        self.frames, self.signals = [], []
        self._browser, self._polling = browser, polling
        self._headers = {"Origin": str(url.origin())}
        self._socket = self._reader_task = None

    async def open_connection(self, *, is_reconnect=False):
        self.frames, self.signals = [], []
        query = f"tab={self.id}{'&again' if is_reconnect else ''}"
        if self._polling:
            self._reader_task = asyncio.create_task(self._poll_frames(query))
        else:
            self._socket = await self._browser.session.ws_connect(
                f"{self.url}socket?{query}", headers=self._headers, **self._browser.options
            )
            self._reader_task = asyncio.create_task(self._read_frames())
        await wait_until(lambda: self.signals or self._reader_task.done())

    async def close(self):
        self._reader_task.cancel()
        with contextlib.suppress(asyncio.CancelledError, aiohttp.ClientError):
            await self._reader_task
        if self._socket:
            await self._socket.close()

    async def send(self, *frames):
        if self._polling:
            return await self._fetch_route(f"send?key={self.key}", "POST", data=pack_frames(list(frames)))
        for frame in frames:
            is_text = isinstance(frame, str)
            await (self._socket.send_str if is_text else self._socket.send_bytes)(frame)
        return None

    async def send_request(self, tag, **fields):
        await self.send(json.dumps({"type": tag, **fields}))

    async def type_line(self, line, expected_reply=None):
        message_count = len(self.messages)
        await self.send_request("typed", text=line)
        if expected_reply:
            await self.expect_message(expected_reply, start_index=message_count)

    async def expect_message(self, text, start_index=0):
        with contextlib.suppress(TimeoutError):
            await wait_until(lambda: any(text in message for message in self.messages[start_index:]))
        assert text in "\n".join(self.messages[start_index:]), self.messages[start_index:][-8:]

    async def expect_close(self, signal):
        await wait_until(self._reader_task.done)
        assert self.signals[-1] == signal

    @property
    def view(self):
        return {name: part for item in self.frames for name, part in item.get("view", {}).items()}

    @property
    def messages(self):
        line_lists = (item["lines"] for item in self.frames if item["type"] == "message")
        return [" ".join(line["text"] for line in lines) for lines in line_lists]

    def find_panel(self, kind):
        return next((item for item in self.view.get("panels", ()) if item["kind"] == kind), None)

    async def _fetch_route(self, route, method="GET", **options):
        headers = self._headers if method == "POST" else {}
        return await self._browser.fetch_url(f"{self.url}{route}", method, headers=headers, **options)

    async def _poll_frames(self, query):
        response = await self._fetch_route(f"open?{query}", "POST")
        while response.status == 200 and response.body:
            for frame in unpack_frames(response.body):
                await self._handle_frame(frame)
            response = await self._fetch_route(f"poll?key={self.key}")

    async def _read_frames(self):
        async for frame in self._socket:
            await self._handle_frame(frame.data)

    async def _handle_frame(self, frame):
        message = json.loads(frame) if isinstance(frame, str) else {"type": "audio", "is_speech": bool(frame[14])}
        if "transport" not in message:
            self.frames.append(message)
        elif message["transport"] == "ping":
            await self.send('{"transport": "pong"}')
        elif message["transport"] != "cookie":
            self.key = message.get("key") or self.key
            self.signals.append(message["transport"])
