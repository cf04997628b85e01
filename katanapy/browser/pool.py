"""The run's browser and its tabs. Nothing starts until a page needs it."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Browser, CDPSession
from playwright.async_api import Error as PlaywrightError

from katanapy.browser.chromium import Chromium
from katanapy.browser.errors import PageCrashed
from katanapy.browser.paused import Paused
from katanapy.browser.tab import Tab
from katanapy.browser.tasks import Tasks
from katanapy.engine.run import Run

_MOST_TABS = 8


class Pool:
    """Every request of every tab, frame and worker stops at one interceptor, for the browser as a
    whole, and goes from there to the tab that it belongs to."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.chromium = Chromium(run)
        cores = getattr(os, "sched_getaffinity", lambda _: range(os.cpu_count() or 1))(0)
        size = run.options.tabs or min(2 * len(cores), _MOST_TABS, run.options.concurrency)
        self._room = asyncio.Semaphore(size)
        self._launching: asyncio.Task[Browser] | None = None
        self._tabs: set[Tab] = set()
        self._idle: list[Tab] = []
        self._tasks = Tasks()
        # Who takes the requests of the pages that are not tabs.
        self.other_frames: dict[str, Callable[[Paused], None]] = {}

    async def browser(self) -> Browser:
        """The running browser; a new one if it was killed."""
        task = self._launching
        if task is None or (task.done() and not task.result().is_connected()):
            task = self._launching = asyncio.create_task(self._launch())
        return await asyncio.shield(task)

    async def _launch(self) -> Browser:
        browser = await self.chromium.launch()
        session = await browser.new_browser_cdp_session()
        session.on("Fetch.requestPaused", lambda event: self._on_paused(session, event))
        await session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
        return browser

    def _on_paused(self, session: CDPSession, event: dict[str, Any]) -> None:
        paused = Paused(session, event)
        if take := self.other_frames.get(paused.frame):
            take(paused)
        elif tab := next((tab for tab in self._tabs if paused.frame in tab.frame_ids), None):
            tab.on_request(paused)
        else:
            self._tasks.start(self._find_owner(session, paused))

    async def _find_owner(self, session: CDPSession, paused: Paused) -> None:
        """Popups, workers and the frames of other processes are known by their context."""
        context = None
        with suppress(PlaywrightError):
            found = await session.send("Target.getTargetInfo", {"targetId": paused.frame})
            context = found["targetInfo"].get("browserContextId")
            if found["targetInfo"]["type"] == "page" and paused.kind == "document":
                paused.kind = "popup"
        for tab in self._tabs:
            if paused.frame in tab.frame_ids or (context and tab.context_id == context):
                tab.on_request(paused)
                return
        # Ours have no network to reach, and those of a user's own browser are not our business.
        await paused.release()

    async def new_tab(self, *, explored: bool = True) -> Tab:
        tab = Tab(self._run, self._tabs.discard)
        self._tabs.add(tab)
        try:
            await tab.open(await self.browser(), explored=explored)
        except PlaywrightError as error:
            await tab.close()
            raise PageCrashed(error.message.splitlines()[0]) from None
        return tab

    @asynccontextmanager
    async def seat(self) -> AsyncIterator["Seat"]:
        async with self._room:
            seat = Seat(self, self._idle.pop() if self._idle else None)
            try:
                yield seat
            except BaseException:
                if seat.tab:
                    seat.tab.is_spent = True
                raise
            finally:
                if tab := seat.tab:
                    tab.traffic = None
                    if tab.is_spent:
                        self._tasks.start(tab.close())
                    else:
                        self._idle.append(tab)

    async def close(self) -> None:
        self._tasks.cancel()
        if self._launching:
            await asyncio.gather(self._launching, return_exceptions=True)
        await self.chromium.close()


class Seat:
    """The right to one open tab."""

    def __init__(self, pool: Pool, tab: Tab | None) -> None:
        self._pool, self.tab = pool, tab

    async def usable_tab(self) -> Tab:
        if self.tab and (self.tab.is_spent or self.tab.is_worn):
            spent, self.tab = self.tab, None
            await spent.close()
        self.tab = self.tab or await self._pool.new_tab()
        return self.tab
