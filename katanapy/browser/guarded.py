"""A Playwright page for code that drives the browser itself, as a login does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Page

from katanapy.browser.errors import PageError
from katanapy.browser.gateway import Gateway
from katanapy.browser.pool import Pool
from katanapy.engine.run import Run
from katanapy.engine.target import Target
from katanapy.errors import KatanapyError


@asynccontextmanager
async def guarded_page(
    run: Run, target: Target, meta: dict[str, object] | None = None
) -> AsyncIterator[Page]:
    """An empty page, in a browser that lasts as long as the block.

    Its requests go through `run.download` with `meta` added, writes included, and are not
    recorded. The cookies that servers and scripts set end up in `run.cookies`.
    """
    pool, gateway = Pool(run), Gateway(run, target, meta)
    try:
        tab = await pool.new_tab(explored=False)
        tab.traffic = gateway
        await gateway.cookies.give(tab.context, target.seeds[0].url)
        yield tab.page
        await gateway.cookies.keep_scripted(tab.context, replace=True)
    except PageError as error:
        raise KatanapyError(f"the browser failed: {error}") from None
    finally:
        gateway.close()
        await pool.close()
