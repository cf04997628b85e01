"""What can go wrong with one page. None of it ends the run."""


class PageError(Exception):
    pass


class PageHung(PageError):
    """The page did not answer in time."""


class PageCrashed(PageError):
    """Its tab, or the whole browser, has gone."""


class FrameGone(PageError):
    """The frame was removed, or got another document, while it was being asked."""


class NoNavigationPossible(PageError):
    """No way leads back to the state in which an action was found."""
