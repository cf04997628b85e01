"""Exercising a widget once, however many pages repeat it."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from katanapy.browser.states import Action

_MOST_WIDGETS = 100_000
_GUESS_TRIES = 3


@dataclass(slots=True)
class Widget:
    """The same element with the same code may still act on what page it is on. So a second page
    tries it too, with the first one's answers standing in for the server, to see if it does."""

    # The page that it was first exercised on, and what came of that.
    page: str = ""
    outcome: frozenset[object] = frozenset()
    is_confirmed: bool = False
    varies: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def is_needed_on(self, page: str) -> bool:
        return self.varies or not self.is_confirmed or page == self.page

    def is_rehearsal_on(self, page: str) -> bool:
        return self.page not in ("", page)

    def note(self, page: str, outcome: frozenset[object]) -> None:
        if not self.page:
            self.page, self.outcome = page, outcome
        elif page != self.page:
            self.is_confirmed = True
            self.varies |= not outcome <= self.outcome


class Widgets:
    def __init__(self) -> None:
        self._widgets: dict[str, Widget] = {}
        # For each family of guesses, how many in a row showed nothing new on any page.
        self._duds: Counter[str] = Counter()
        # For an action on a client route, the page from which it was first done.
        self._doers: dict[tuple[str, str], str] = {}

    def of(self, action: Action) -> Widget:
        if len(self._widgets) >= _MOST_WIDGETS:
            del self._widgets[next(iter(self._widgets))]
        if not action.widget:
            return Widget()
        return self._widgets.setdefault(action.widget, Widget())

    @asynccontextmanager
    async def turn(self, action: Action) -> AsyncIterator[Widget]:
        widget = self.of(action)
        if widget.varies:
            yield widget
        else:
            async with widget.turn:
                yield widget

    def is_taken(self, route: str, action: Action, page: str) -> bool:
        """Claim `action` on `route` for `page`, unless another page has it.

        Every page of a single-page app leads to all its routes, and would explore them all.
        """
        if len(self._doers) >= _MOST_WIDGETS:
            self._doers.clear()
        doer = self._doers.setdefault((route, action.id), page)
        # A page's own controls are its to finish, however far others got with them.
        return doer != page and route != page

    def is_dud(self, action: Action) -> bool:
        return action.guess and self._duds[action.family] >= _GUESS_TRIES

    def note_guess(self, action: Action, *, was_dud: bool) -> None:
        self._duds[action.family] = self._duds[action.family] + 1 if was_dud else 0
