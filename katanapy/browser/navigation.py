"""The return to origin: getting back to where an action can be made, cheapest way first."""

from collections.abc import Awaitable, Callable
from enum import StrEnum
from typing import Protocol

from katanapy.browser.errors import NoNavigationPossible
from katanapy.browser.states import Action, Edge, PageState, StateGraph

# Past this, a reload is cheaper than a way round.
_LONGEST_DETOUR = 4


class Way(StrEnum):
    ELEMENT = "element"
    HISTORY = "history"
    PATH = "shortest_path"
    FRESH_TAB = "fresh_tab"


class Walker(Protocol):
    graph: StateGraph
    # The loaded page, and where the tab is now. None if it cannot be trusted any more.
    root: PageState
    current: PageState | None

    def is_at_hand(self, action: Action) -> bool: ...

    async def go_back(self, url: str) -> bool: ...

    async def replay(self, action: Action) -> bool: ...

    async def reload(self) -> None: ...


async def return_to(walker: Walker, origin: PageState, action: Action) -> Way:
    """Raises `NoNavigationPossible` if no way leads there."""

    async def by_element() -> bool:
        return True

    async def by_history() -> bool:
        current = walker.current
        return (
            current is not None and current.url != origin.url and await walker.go_back(origin.url)
        )

    async def by_path() -> bool:
        path = walker.current and walker.graph.path(walker.current, origin)
        return bool(path and len(path) <= _LONGEST_DETOUR and await _follow(walker, path, action))

    async def by_fresh_tab() -> bool:
        await walker.reload()
        return await _follow(walker, walker.graph.path(walker.root, origin) or [], action)

    ways: dict[Way, Callable[[], Awaitable[bool]]] = {
        Way.ELEMENT: by_element,
        Way.HISTORY: by_history,
        Way.PATH: by_path,
        Way.FRESH_TAB: by_fresh_tab,
    }
    for way, attempt in ways.items():
        if await attempt() and walker.is_at_hand(action):
            return way
    raise NoNavigationPossible(f"no way back to {action.kind} {str(action)!r}")


async def _follow(walker: Walker, path: list[Edge], goal: Action) -> bool:
    for edge in path:
        # A step may have become needless, as closing a banner that no longer shows has.
        await walker.replay(edge.action)
    return walker.is_at_hand(goal)
