"""Trying a read again when no answer came. A write is never repeated: it may have landed."""

from scrapy import Request

from katanapy.engine.component import Component
from katanapy.net.outcomes import RequestFailed
from katanapy.record import Reason
from katanapy.scope.writes import READ_METHODS


class RetryMiddleware(Component):
    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, RequestFailed) or exception.reason is Reason.TLS:
            return None
        return repeat(request, "retry_times", self.run.options.retry)


def repeat(request: Request, counter: str, most: int) -> Request | None:
    """A copy to send again, unless it is a write or `meta[counter]` has reached `most`."""
    done = request.meta.get(counter, 0)
    if request.method not in READ_METHODS or done >= most:
        return None
    return request.replace(meta=request.meta | {counter: done + 1}, dont_filter=True)
