"""The words with which applications name what a link or a button does."""

# ruff: noqa: RUF001

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
# Longer text is a sentence or a slug, not the name of an action.
_LONGEST_COMMAND = 60


def words_of(text: str) -> list[str]:
    """Lower case and without accents: `doDéconnexion_2` gives `do` and `deconnexion`."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return [word.lower() for word in _WORD.findall(text)]


def _terms(text: str) -> frozenset[str]:
    """A phrase is written with hyphens, and kept without: `log-out` is also `logout`."""
    return frozenset("".join(words_of(term)) for term in text.split())


class Effect(IntEnum):
    NONE = 0
    # As often a noun, or the name of a page with a form: `archive`, `add`.
    MAYBE = 1
    CHANGE = 2
    # Ends the session in a menu, and means something else in most other places: `exit`.
    LEAVE = 3
    PAY = 4
    DESTROY = 5
    LOGOUT = 6


_LOGOUT = _terms(
    """log-out log-off sign-out sign-off log-me-out sign-me-out end-session kill-session
    destroy-session session-destroy close-session deauth deauthenticate unlogin
    abmelden abmeldung ausloggen déconnexion déconnecter se-déconnecter me-déconnecter
    déconnectez-vous fermer-la-session cerrar-sesión cerrar-la-sesión finalizar-sesión
    desconectar desconectarse desconexión terminar-sessão encerrar-sessão disconnetti
    disconnettersi disconnessione uitloggen afmelden log-uit wyloguj wyloguj-się wylogowanie
    logga-ut logg-ut log-ud log-af kirjaudu-ulos odhlásit odhlásit-se odhlášení odhlásiť
    kijelentkezés deconectare çıkış-yap oturumu-kapat đăng-xuất αποσύνδεση выйти вийти
    выйти-из-системы התנתק התנתקות تسجيل-الخروج ログアウト サインアウト 退出登录 退出登入
    注销 登出 로그아웃 ออกจากระบบ"""
)
_DESTROY = _terms(
    """delete del remove destroy erase purge drop truncate wipe revoke unsubscribe deactivate
    uninstall unlink terminate move-to-trash empty-trash close-account cancel-account
    close-my-account cancel-order cancel-subscription factory-reset shutdown shut-down reboot
    löschen loeschen entfernen supprimer effacer eliminar borrar suprimir excluir apagar remover
    deletar elimina eliminare cancella rimuovi verwijder verwijderen wissen usuń radera ta-bort
    slet slett poista smazat odstranit törlés șterge sil hapus xóa удалить видалити διαγραφή
    حذف מחק 削除 删除 刪除 移除 삭제"""
)
_TERMS = {
    Effect.LOGOUT: _LOGOUT,
    Effect.DESTROY: _DESTROY,
    Effect.PAY: _terms(
        """pay buy purchase checkout check-out place-order confirm-order submit-order order-now
        complete-order make-payment submit-payment confirm-payment donate transfer withdraw refund
        send-money bezahlen kaufen bestellen überweisen payer acheter commander pagar comprar paga
        acquista betalen kopen afrekenen zapłać kup оплатить купить 支付 付款 购买 購入 결제"""
    ),
    Effect.LEAVE: _terms(
        "exit quit disconnect salir sair esci quitter keluar çıkış выход вихід خروج 退出"
    ),
    Effect.CHANGE: _terms(
        """approve unapprove disapprove reject enable disable activate toggle ban unban unblock
        suspend unlock publish unpublish cancel clear flush reset restore revert rollback restart
        kill trash untrash unarchive upvote downvote unfollow unlike unwatch unpin promote demote
        accept decline dismiss reopen resend regenerate impersonate move-up move-down mark-read
        mark-as-read mark-all-read mark-all-as-read mark-unread mark-as-unread mark-done
        mark-as-done mark-spam add-to-cart add-to-basket make-admin set-default make-default"""
    ),
    Effect.MAYBE: _terms(
        """add create save update set move copy clone duplicate rename archive block lock close
        complete done finish confirm mark vote like follow watch subscribe pin star flag spam hide
        install upgrade import sync run start stop send apply assign switch empty"""
    ),
}
_EFFECTS = {term: effect for effect, terms in reversed(_TERMS.items()) for term in terms}
# What stands beside a verb in a command, and leaves it one: `doLogout`, `Delete this post`.
_COMPANIONS = _terms(
    """do j-spring spring security special auth sso saml oauth oidc cas wp app admin ajax api action
    handler servlet process perform global single local force secure now here me my your this the
    all everything everywhere selected permanently forever account user member customer profile
    session device data item entry record row post comment message page file attachment image
    photo note task todo order product project group key-pair token cache log history cart
    database db table plugin backup konto compte cuenta conta mon mi"""
)


def _any_of(terms: frozenset[str] | dict[str, Effect]) -> str:
    return "|".join(sorted(terms, key=len, reverse=True))


@lru_cache(maxsize=1)
def _command_pattern() -> re.Pattern[str]:
    beside = f"(?:(?:{_any_of(_COMPANIONS)})s?){{0,3}}"
    return re.compile(f"{beside}?({_any_of(_EFFECTS)}){beside}")


# How a link's text begins if it is a command and nothing else.
_OPENINGS = frozenset(
    term[:3]
    for term in (
        *(term for term, effect in _EFFECTS.items() if effect > Effect.MAYBE),
        "permanently",
    )
) | {"ta ", "se ", "me "}


def may_be_command(label: str) -> bool:
    """Most labels fail its first test, which costs next to nothing."""
    start = label[:3].lower()
    # German puts the verb last.
    if start in _OPENINGS or not (start.isascii() and start.isalnum()) or label.endswith("chen"):
        return _is_command(label.partition("(")[0] or label)
    return False


@lru_cache(maxsize=8192)
def _is_command(text: str) -> bool:
    joined = "".join(words_of(text[:_LONGEST_COMMAND]))
    return joined in _EFFECTS or bool(_command_pattern().fullmatch(joined))


class Meaning(NamedTuple):
    # Of the text as a command and nothing else: `Delete`, `deleteuser`, `do_logout`.
    whole: Effect = Effect.NONE
    # Of a few words that start or end with a verb: `deleteInvoice`, but `Delete key` as well.
    short: Effect = Effect.NONE
    # The gravest of any of its words: `Yes, delete these 3 invoices`.
    anywhere: Effect = Effect.NONE


@lru_cache(maxsize=8192)
def meaning(text: str) -> Meaning:
    """Only whole words count, so `deleted`, `deleting` and `dropdown` mean nothing."""
    words = words_of(text[: 4 * _LONGEST_COMMAND])
    short = anywhere = Effect.NONE
    for start in range(len(words)):
        for end in range(start + 1, min(start + 4, len(words)) + 1):
            if effect := _EFFECTS.get("".join(words[start:end])):
                anywhere = max(anywhere, effect)
                if len(words) - (end - start) <= 2 and (start == 0 or end == len(words)):
                    short = max(short, effect)
    joined = "".join(words)
    if not joined.isascii():
        anywhere = max(anywhere, _effect_without_spaces(joined))
    command = len(joined) <= _LONGEST_COMMAND and _command_pattern().fullmatch(joined)
    whole = _EFFECTS.get(joined) or (_EFFECTS[command[1]] if command else Effect.NONE)
    return Meaning(whole, max(whole, short), max(whole, anywhere))


def _effect_without_spaces(text: str) -> Effect:
    """Chinese and Japanese do not mark where a word ends."""
    found = (effect for term, effect in _EFFECTS.items() if term >= "\u3040" and term in text)
    return max(found, default=Effect.NONE)
