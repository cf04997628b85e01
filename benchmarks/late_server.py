"""Serves a folder on loopback with a delay: `late_server FOLDER PORT SECONDS`."""

import asyncio
import sys
from pathlib import Path

from aiohttp import web

folder, port, delay = Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
pages = {f"/{path.name}": path.read_bytes() for path in folder.iterdir()}
pages["/"] = pages["/index.html"]


async def answer(request: web.Request) -> web.Response:
    await asyncio.sleep(delay)
    body = pages.get(request.path)
    return web.Response(body=body, status=200 if body else 404, content_type="text/html")


app = web.Application()
app.router.add_get("/{path:.*}", answer)
web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None)
