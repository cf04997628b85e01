"""Recognising captcha widgets in markup. Values in, values out."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

_CLASSES = {"h-captcha": "hcaptcha", "cf-turnstile": "turnstile", "g-recaptcha": "recaptcha_v2"}
_SOURCES = {
    "hcaptcha": re.compile(r"hcaptcha\.com/"),
    "turnstile": re.compile(r"challenges\.cloudflare\.com/.*turnstile|/turnstile/v\d/api\.js"),
    "recaptcha_v2": re.compile(r"/recaptcha/(?:api2?|enterprise)(?:\.js|/anchor)"),
}
_V3_KEY = re.compile(r"[?&]render=(?!explicit\b|onload\b)([\w-]+)")
_KEY_IN_URL = re.compile(r"[?&#](?:k|sitekey)=([\w-]+)")
_KEY_IN_SCRIPT = re.compile(r"""sitekey["']?\s*:\s*["']([\w-]+)""")
_ACTION_IN_SCRIPT = re.compile(r"""\.execute\([^()]{0,200}action["']?\s*:\s*["']([\w/]+)""")


class Captcha(NamedTuple):
    # hcaptcha, turnstile, recaptcha_v2 or recaptcha_v3; the last two may end in `_enterprise`.
    kind: str
    site_key: str
    action: str = ""


def may_have_captcha(body: bytes) -> bool:
    """Nearly all pages are cleared by this, at the speed of a memory scan."""
    return b"captcha" in body or b"turnstile" in body


def find_captchas(tree: LexborHTMLParser) -> list[Captcha]:
    sources = [node.attributes["src"] or "" for node in tree.css("script[src], iframe[src]")]
    code = "\n".join(node.text() for node in tree.css("script:not([src])"))
    found: dict[str, Captcha] = {}
    for source in sources:
        if _SOURCES["recaptcha_v2"].search(source) and (key := _V3_KEY.search(source)):
            found["recaptcha_v3"] = Captcha("recaptcha_v3", key[1], _first(_ACTION_IN_SCRIPT, code))
    scored = found["recaptcha_v3"].site_key if found else None
    for name, kind in _CLASSES.items():
        for node in tree.css(f".{name}[data-sitekey]"):
            site_key, action = (
                node.attributes.get(f"data-{n}") or "" for n in ("sitekey", "action")
            )
            if site_key != scored:
                found.setdefault(kind, Captcha(kind, site_key, action))
    # A widget that a script renders has only its provider's script or frame to tell by.
    for kind, pattern in _SOURCES.items():
        own = [
            source for source in sources if pattern.search(source) and not _V3_KEY.search(source)
        ]
        if own and kind not in found:
            holder = tree.css_first("[data-sitekey]")
            site_key = _first(_KEY_IN_URL, " ".join(own)) or _first(_KEY_IN_SCRIPT, code)
            site_key = site_key or (holder.attributes["data-sitekey"] or "" if holder else "")
            if site_key != scored:
                found[kind] = Captcha(kind, site_key)
    is_enterprise = any("/recaptcha/enterprise" in source for source in sources)
    return [
        captcha._replace(kind=f"{kind}_enterprise") if is_enterprise and kind[0] == "r" else captcha
        for kind, captcha in found.items()
    ]


def _first(pattern: re.Pattern[str], text: str) -> str:
    return match[1] if (match := pattern.search(text)) else ""
