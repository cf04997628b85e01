"""The examples of docs/headless.md."""

import json
import os
from pathlib import Path

from katanapy.browser.states import Fingerprint


class ByHeading:
    async def fingerprint(self, page, dom):
        return Fingerprint(await page.inner_text("h1"), None)


class Shop:
    async def prepare(self, page):
        await page.evaluate("window.unlock?.()")

    def allows(self, state, action):
        return action.label != "Export everything"


class Coupons:
    def value(self, field):
        return "SPRING" if field.name == "coupon" else None


class Titles:
    def __init__(self):
        self.titles = []

    async def state(self, state, page):
        self.titles.append(state.title)

    def close(self):
        Path(os.environ["TITLES"]).write_text(json.dumps(self.titles))
