"""What an address or a page says about being logged in. None of it is proof by itself."""

import re
from urllib.parse import unquote

from katanapy.errors import UsageError
from katanapy.patterns import compile_pattern
from katanapy.scope.commands import words_of
from katanapy.scope.parameters import is_way_back
from katanapy.scope.urls import split_url

LOG_IN = (
    r"log[ _-]?[io]n|sign[ _-]?[io]n|anmeld(?:en|ung)|einloggen|connexion|se connecter|inloggen"
    r"|iniciar[ _-]sesi|acceder|accedi|entrar|zaloguj|logga in|войти|вход|ログイン|登录|登入|로그인"
)
_LOG_OUT = (
    r"log[ _-]?o(?:ut|ff)|sign[ _-]?o(?:ut|ff)|abmelden|ausloggen|d.connexion|d.connecter"
    r"|uitloggen|cerrar[ _-]sesi.n|wyloguj|logga ut|выйти|ログアウト|退出登录|注销|登出|로그아웃"
)
_LOGIN_WORDS = re.compile(rf"\b(?:{LOG_IN})", re.IGNORECASE)
_LOGIN_ADDRESS = re.compile(
    r"\b(?:auth|authenticate|authorize|sso|oauth|saml|cas|userlogin|sessions? new|expired)\b"
)
# These run on RE2, over whole bodies.
_MENTIONS_LOGIN = compile_pattern(f"(?i){LOG_IN}")
_OFFERS_LOGOUT = compile_pattern(
    rf"""(?i)(?:href|action)=["']?[^"'\s>?]*(?:\?(?:[^"'\s>%/]*))?(?:{_LOG_OUT})"""
    rf"""|>\s*(?:{_LOG_OUT})\s*[<(]"""
)
_PASSWORD_FIELD = compile_pattern(r"""(?i)<input[^<>]*\stype=["']?password""")
_TOKEN_HEADER = re.compile(r"authorization|x-(?:auth|access|api|session)[\w-]*", re.IGNORECASE)


def is_token_header(name: str) -> bool:
    return bool(_TOKEN_HEADER.fullmatch(name))


def speaks_of_login(text: str) -> bool:
    return bool(_LOGIN_WORDS.search(" ".join(words_of(text))) or _LOGIN_WORDS.search(text))


def is_login_address(url: str) -> bool:
    parts = split_url(url)
    pairs = (pair for pair in parts.query.split("&") if not is_way_back(pair.partition("=")[0]))
    words = " ".join(words_of(unquote(f"{parts.path} {' '.join(pairs)} {url.partition('#')[2]}")))
    return bool(_LOGIN_WORDS.search(words) or _LOGIN_ADDRESS.search(words))


def mentions_login(body: bytes) -> bool:
    return bool(_MENTIONS_LOGIN.search(body))


def offers_logout(body: bytes) -> bool:
    return bool(_OFFERS_LOGOUT.search(body))


def asks_for_password(body: bytes) -> bool:
    """Beside a way to log out, a password field is for something else."""
    return bool(_PASSWORD_FIELD.search(body)) and not offers_logout(body)


class Check:
    """The option `logged_in_check`: an address, a pattern, or one and then the other."""

    def __init__(self, text: str) -> None:
        self.text, self.address, pattern = text, "", text.strip()
        if pattern.startswith(("/", "http://", "https://")):
            self.address, _, pattern = pattern.partition(" ")
        try:
            self._pattern = compile_pattern(pattern.strip()) if pattern else None
        except ValueError as error:
            raise UsageError(f"option logged_in_check: {error}") from None

    @property
    def has_pattern(self) -> bool:
        return self._pattern is not None

    def is_missing_from(self, body: bytes) -> bool:
        return self._pattern is not None and not self._pattern.search(body)
