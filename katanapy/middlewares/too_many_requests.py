"""HTTP 429: stop the target, or wait and go on."""

from scrapy import Request
from scrapy.http import Response

from katanapy.engine.component import Component
from katanapy.engine.target import StopReason
from katanapy.middlewares.retry import repeat
from katanapy.net.requests import entry_of

_MOST_REPEATS = 5
_COUNTER = "katanapy_backoffs"


class TooManyRequestsMiddleware(Component):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status != 429:
            return response
        target = self.run.targets[entry_of(request).target]
        if self.run.options.on_429 == "stop":
            target.stop(StopReason.RATE_LIMITED)
            return response
        retry_after = (response.headers.get("Retry-After") or b"").decode(errors="replace")
        target.back_off(retry_after, request.meta.get(_COUNTER, 0))
        return repeat(request, _COUNTER, _MOST_REPEATS) or response
