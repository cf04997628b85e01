"""Which requests a crawl holds back, so that it changes nothing."""

from katanapy.link import Link
from katanapy.options import Options
from katanapy.record import Reason

READ_METHODS = ("GET", "HEAD", "OPTIONS")


def held_back(link: Link, options: Options) -> Reason | None:
    destructive = link.unsafe or link.method not in (*READ_METHODS, "POST")
    if destructive and not options.allow_destructive:
        return Reason.UNSAFE
    if link.template:
        return Reason.TEMPLATE
    if link.control:
        return None if options.automatic_form_fill else Reason.WRITE
    return None if link.method in READ_METHODS else Reason.WRITE
