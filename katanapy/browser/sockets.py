"""A page's WebSocket, carried by the run's own connection so that the run's rules hold for it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import aiohttp
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import WebSocketRoute
from scrapy.exceptions import IgnoreRequest

from katanapy.engine.run import Run
from katanapy.frontier.interface import Entry
from katanapy.net.handler import SOCKET
from katanapy.net.outcomes import RequestFailed
from katanapy.net.requests import request_for

Message = str | bytes


class Socket:
    _server: aiohttp.ClientWebSocketResponse

    def __init__(
        self,
        route: WebSocketRoute,
        may_send: Callable[[Message], bool] = lambda message: True,
        on_message: Callable[[Message], None] = lambda message: None,
    ) -> None:
        self._route, self._may_send, self._on_message = route, may_send, on_message
        self._outbox: asyncio.Queue[Message | None] = asyncio.Queue()

    async def connect(self, run: Run, entry: Entry, origin: str) -> bool:
        """If it fails, the page is left with a socket that stays silent."""
        request = request_for(entry).replace(
            # Scope, cookies and credentials know a socket by the address of its handshake.
            url="http" + entry.link.url.removeprefix("ws"),
            headers={"Origin": origin},
        )
        request.meta.update({SOCKET: list(self._route.protocols), "depth": 0})
        try:
            response = await run.download(request)
        except (IgnoreRequest, RequestFailed):
            return False
        if response.status != 101:
            return False
        self._server = response.meta[SOCKET]
        self._route.on_message(self._queue)
        self._route.on_close(lambda code, reason: self._outbox.put_nowait(None))
        return True

    def _queue(self, message: Message) -> None:
        if self._may_send(message):
            self._outbox.put_nowait(message)

    async def carry(self) -> None:
        """Until either side closes, or this is cancelled."""
        receiving = asyncio.create_task(self._receive())
        try:
            with suppress(aiohttp.ClientError, OSError):
                while (message := await self._outbox.get()) is not None:
                    if isinstance(message, str):
                        await self._server.send_str(message)
                    else:
                        await self._server.send_bytes(message)
        finally:
            receiving.cancel()
            await self._server.close()

    async def _receive(self) -> None:
        async for message in self._server:
            if message.type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                self._route.send(message.data)
                self._on_message(message.data)
        with suppress(PlaywrightError):
            await self._route.close(code=self._server.close_code)
