"""Reporting a page's captchas, in either mode."""

from katanapy.browser.captcha.detect import find_captchas, may_have_captcha
from katanapy.extract.analyse import Inspector
from katanapy.extract.page import Page
from katanapy.options import Options


def inspector(options: Options) -> Inspector:
    def inspect(page: Page) -> None:
        if page.tree is not None and may_have_captcha(page.document.body):
            page.analysis.captchas = [captcha.kind for captcha in find_captchas(page.tree)]

    return inspect
