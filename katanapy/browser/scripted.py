"""Telling the pages that need a browser from those that do not."""

import re

_RUNS_CODE = re.compile(
    rb"<script(?![^<>]{0,200}type=[\"']?application/(?:ld\+)?json)"
    rb"|\son[a-z]{3,20}\s?=|javascript:|\ssrcdoc=|src=[\"']?data:text/html",
    re.IGNORECASE,
)


def runs_code(html: bytes) -> bool:
    return _RUNS_CODE.search(html) is not None
