"""The two ways in which a request ends without a response."""

from scrapy.exceptions import IgnoreRequest

from katanapy.record import Reason


class RequestSkipped(IgnoreRequest):
    """It was not sent."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(f"{reason.text}: {detail}" if detail else reason.text)
        self.reason = reason


class RequestFailed(Exception):
    """It was tried, and no answer came."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(f"{reason.text}: {detail}")
        self.reason = reason
