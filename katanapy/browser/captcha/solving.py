"""Having a page's captcha solved, and giving the page the token."""

import logging
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

from katanapy.browser.captcha import capsolver
from katanapy.browser.captcha.detect import find_captchas, may_have_captcha
from katanapy.browser.driver import Driver
from katanapy.browser.errors import FrameGone
from katanapy.browser.requests import Cause
from katanapy.browser.traffic import Traffic
from katanapy.engine.run import Run
from katanapy.scope.urls import split_url

logger = logging.getLogger(__name__)


class Solver:
    def __init__(self, run: Run) -> None:
        self._run, self._options = run, run.options
        self._left = run.options.captcha_solver_limit
        self._tried: set[tuple[str, str]] = set()
        run.masker.add(run.options.captcha_solver_key)
        if run.options.no_scope:
            self._left = 0
            logger.warning("Captchas are not solved with no_scope, since any site could come up")

    async def solve(self, driver: Driver, traffic: Traffic) -> bool:
        """True if the page was given a token."""
        view, options = driver.view, self._options
        if not (self._left and may_have_captcha(view.html.encode(errors="replace"))):
            return False
        url = split_url(traffic.page_url)
        placement = self._run.scope.place(url, traffic.target.name)
        if placement is None or placement.external:
            return False
        # The provider needs to know the page, but not what its query may give away.
        page = url.origin + url.path
        for captcha in find_captchas(LexborHTMLParser(view.html)):
            if not captcha.site_key or (page, captcha.site_key) in self._tried or not self._left:
                continue
            self._tried.add((page, captcha.site_key))
            self._left -= 1
            try:
                token = await capsolver.solve(
                    captcha,
                    page,
                    api=options.captcha_solver_url,
                    key=options.captcha_solver_key,
                    seconds=options.captcha_solver_timeout,
                )
            except capsolver.SolverError as error:
                self._left *= not error.is_final
                text = f"{page}: the {captcha.kind} captcha was not solved: {error!r}"
                logger.warning("%s", text.replace(options.captcha_solver_key, "[masked]"))
                continue
            traffic.begin(Cause.CAPTCHA, replaying=False)
            with suppress(FrameGone):
                await driver.tab.ask(driver.tab.page.main_frame, "giveToken", token=token)
            await driver.settle()
            return True
        return False
