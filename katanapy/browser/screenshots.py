"""Telling states apart by how they look, for pages that draw on a canvas."""

from base64 import b64encode
from hashlib import sha256

from playwright.async_api import Page

from katanapy.browser.states import Fingerprint
from katanapy.similarity.hashes import simhash

_CELLS = 24
# The browser has the decoder: it shrinks the picture to a grid, and gives each cell's colour.
_GRID = """async ([png, size]) => {
    const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
    const small = { resizeWidth: size, resizeHeight: size, resizeQuality: "high" };
    const context = new OffscreenCanvas(size, size).getContext("2d");
    context.drawImage(await createImageBitmap(new Blob([bytes]), small), 0, 0);
    return context.getImageData(0, 0, size, size).data.map((level) => level >> 5).join("");
}"""


class ScreenshotFingerprint:
    async def fingerprint(self, page: Page, dom: Fingerprint) -> Fingerprint:
        png = await page.screenshot(caret="initial")
        levels: str = await page.evaluate(_GRID, [b64encode(png).decode(), _CELLS])
        cells = [f"{at}:{levels[at : at + 3]}".encode() for at in range(0, len(levels), 4)]
        return Fingerprint(sha256(png).hexdigest(), simhash(cells))
