"""A request that the browser has stopped at, and the ways to answer it."""

from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

_CHUNK_BYTES = 256 * 1024
# The body is handed over whole and decoded.
_TRANSPORT_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "alt-svc")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""

    def header(self, lower_case_name: str) -> str:
        return next((v for name, v in self.headers if name.lower() == lower_case_name), "")

    def without(self, *lower_case_names: str) -> "Answer":
        kept = [pair for pair in self.headers if pair[0].lower() not in lower_case_names]
        return Answer(self.status, kept, self.body)


class Paused:
    def __init__(self, session: CDPSession, event: dict[str, Any]) -> None:
        self._session, self.id = session, event["requestId"]
        request = event["request"]
        self.url: str = request["url"]
        self.method: str = request["method"]
        self.headers: dict[str, str] = request["headers"]
        self.frame: str = event.get("frameId", "")
        # What the Network domain calls this request.
        self.network_id: str = event.get("networkId", "")
        self.body = b"".join(
            b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ())
        )
        # What it is for: document, script, stylesheet, image, xhr, eventsource, ping and so on.
        self.kind: str = event["resourceType"].lower()
        if self.header("accept") == "text/event-stream":
            self.kind = "eventsource"
        # The head of the server's answer, if this is a stop on the way back.
        self.reply: Answer | None = None
        if status := event.get("responseStatusCode"):
            pairs = [(item["name"], item["value"]) for item in event.get("responseHeaders", ())]
            self.reply = Answer(status, pairs)

    def header(self, lower_case_name: str) -> str:
        return next((v for name, v in self.headers.items() if name.lower() == lower_case_name), "")

    async def answer(self, answer: Answer) -> None:
        headers = answer.without(*_TRANSPORT_HEADERS).headers
        details = {
            "responseCode": answer.status,
            "responsePhrase": "-",
            "responseHeaders": [{"name": name, "value": value} for name, value in headers],
            "body": b64encode(answer.body).decode(),
        }
        try:
            await self._session.send("Fetch.fulfillRequest", {"requestId": self.id, **details})
        except PlaywrightError:
            # If it was a header that the browser would not take, the request is still waiting.
            await self.refuse()

    async def refuse(self) -> None:
        """A navigation that ends this way leaves its page in place."""
        await self.send("Fetch.failRequest", errorReason="Aborted")

    async def release(self) -> None:
        await self.send("Fetch.continueRequest")

    async def send_on(self, **overrides: object) -> None:
        """Let it go to the network, and stop again when it is answered."""
        details = {"requestId": self.id, "interceptResponse": True, **overrides}
        await self._session.send("Fetch.continueRequest", details)

    async def read_reply(self) -> AsyncIterator[bytes]:
        send = self._session.send
        taken = await send("Fetch.takeResponseBodyAsStream", {"requestId": self.id})
        stream = {"handle": taken["stream"]}
        try:
            part = {"eof": False}
            while not part["eof"]:
                part = await send("IO.read", stream | {"size": _CHUNK_BYTES})
                data = str(part["data"])
                yield b64decode(data) if part.get("base64Encoded") else data.encode()
        finally:
            with suppress(PlaywrightError):
                await send("IO.close", stream)

    async def send(self, command: str, **details: object) -> None:
        # The page may have given the request up, or be gone itself.
        with suppress(PlaywrightError):
            await self._session.send(command, {"requestId": self.id, **details})

    async def close_window(self) -> None:
        """Close the popup that made this request."""
        await self._session.send("Target.closeTarget", {"targetId": self.frame})
