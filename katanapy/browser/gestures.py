"""Making one gesture: with the real mouse and keyboard where they reach, else inside the page."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import Frame

from katanapy.browser.states import Action
from katanapy.browser.tab import Tab
from katanapy.forms.values import Field, ValueProvider

_MOUSE_KINDS = (
    "click",
    "dblclick",
    "rightclick",
    "middleclick",
    "hover",
    "unhover",
    "hold",
    "slide",
)
_TYPED_TYPES = ("text", "search", "email", "url", "tel", "password", "textarea")
_BUTTONS: dict[str, Any] = {"rightclick": "right", "middleclick": "middle"}
_PHONE = 390
_HOLD_SECONDS = 5
_SLIDE_PIXELS = 600


class Hands:
    def __init__(
        self,
        tab: Tab,
        frame: Frame,
        action: Action,
        values: ValueProvider,
        settle: Callable[..., Awaitable[None]],
    ) -> None:
        self._tab, self._frame, self._action = tab, frame, action
        self._values, self._settle = values, settle

    async def _ask(self, command: str, **details: object) -> Any:
        return json.loads(await self._tab.ask(self._frame, command, **details))

    async def perform(self) -> bool:
        """True if the gesture could go further."""
        kind = self._action.kind
        described = await self._ask("choose", id=self._action.id.rpartition(":")[2])
        if described is None:
            return False
        fields = [Field(**item | {"options": tuple(item["options"])}) for item in described]
        values = [self._values.value(field) or "" for field in fields]
        if kind == "type" and fields:
            await self._type(fields[0], values[0] or "katanapy")
            return False
        changes = [v if v != field.value else None for field, v in zip(fields, values, strict=True)]
        if any(changes):
            await self._ask("fill", values=changes)
            await self._settle()
        if kind == "key" and await self._ask("aim", keyboard=True) is not None:
            for chord in self._action.detail.split():
                await self._tab.guarded(self._tab.page.keyboard.press(chord))
        elif (kind, self._action.detail) == ("event", "resize"):
            await self._narrow_for_a_moment()
        elif kind in _MOUSE_KINDS and (point := await self._point()):
            await self._use_mouse(*point)
        else:
            return bool(await self._ask("perform"))
        return False

    async def _narrow_for_a_moment(self) -> None:
        """Some links are drawn for phones alone."""
        page = self._tab.page
        size = page.viewport_size
        assert size
        await self._tab.guarded(page.set_viewport_size({"width": _PHONE, "height": size["height"]}))
        await self._ask("perform")
        await self._settle()
        await self._tab.guarded(page.set_viewport_size(size))

    async def _type(self, field: Field, value: str) -> None:
        keyboard = self._tab.page.keyboard
        if field.type in _TYPED_TYPES and await self._ask("aim", keyboard=True) is not None:
            await self._ask("selectText")
            # One real key is enough for key listeners, and spares the server a query per letter.
            await self._tab.guarded(keyboard.insert_text(value[:-1]))
            await self._tab.guarded(keyboard.type(value[-1]))
            await self._settle()
            await self._ask("commitText")
        else:
            await self._ask("fill", values=[value])
            await self._ask("perform")

    async def _point(self) -> tuple[float, float] | None:
        point = await self._ask("aim")
        if point is None or self._frame.parent_frame is None:
            return point and (point["x"], point["y"])
        # Only the top document can say whether something covers the frame there.
        if self._frame.parent_frame.parent_frame is not None:
            return None
        element = await self._tab.guarded(self._frame.frame_element())
        outer = await self._tab.guarded(element.evaluate(_THROUGH_FRAME, point))
        return outer and (outer["x"], outer["y"])

    async def _use_mouse(self, x: float, y: float) -> None:
        page, guarded, action = self._tab.page, self._tab.guarded, self._action
        mouse, kind = page.mouse, action.kind
        if kind in ("hover", "unhover"):
            await guarded(mouse.move(-1, -1))
            await guarded(mouse.move(x, y))
            if kind == "unhover":
                await guarded(mouse.move(-1, -1))
        elif kind in ("hold", "slide"):
            await guarded(mouse.move(x, y))
            await guarded(mouse.down())
            if kind == "hold":
                await self._settle(horizon=_HOLD_SECONDS)
                await self._ask("passTime", milliseconds=1000 * _HOLD_SECONDS)
            else:
                await guarded(mouse.move(x + _SLIDE_PIXELS, y, steps=3))
            await guarded(mouse.up())
        else:
            if action.detail:
                await guarded(page.keyboard.down(action.detail))
            count = 2 if kind == "dblclick" else 1
            await guarded(mouse.click(x, y, button=_BUTTONS.get(kind, "left"), click_count=count))
            if action.detail:
                await guarded(page.keyboard.up(action.detail))


_THROUGH_FRAME = """(frame, point) => {
    const box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
    const x = box.left + frame.clientLeft + parseFloat(style.paddingLeft) + point.x;
    const y = box.top + frame.clientTop + parseFloat(style.paddingTop) + point.y;
    const isScaled = Math.abs(box.width - frame.offsetWidth) > 1;
    return !isScaled && frame.getRootNode().elementFromPoint(x, y) === frame ? { x, y } : null;
}"""
