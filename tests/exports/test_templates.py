import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from katanapy.formats.results.identifiers import shape
from katanapy.formats.results.stored import StoredRecord, StoredRequest
from katanapy.formats.results.templates import Templates
from katanapy.link import PLACEHOLDER

NAMES = [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnpr"]


def templates(linked, in_code=()):
    paths = dict.fromkeys(linked, True) | dict.fromkeys(in_code, False)
    learned = Templates({"": paths})
    return {learned.of(StoredRecord(StoredRequest(endpoint=""), path=path)) for path in paths}


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("/users/42/posts/7", "/users/{id}/posts/{id2}"),
        ("/o/3f2504e0-4f89-11d3-9a0c-0305e82c3301/", "/o/{id}/"),
        ("/commit/9fceb02d0ae598e95dc970b74767f19372d61af8", "/commit/{id}"),
        ("/reset/kX9f2LmQ7rTzW4vB", "/reset/{id}"),
        ("/t/eyJhbGciOiJIUzI1NiJ9.eyJhIjoxfQ.c2ln", "/t/{id}"),
        ("/log/2026-01-31", "/log/{id}"),
        ("/news/123.html", "/news/{id}.html"),
        ("/order-10442", "/order-{id}"),
        ("/u/ann@example.com", "/u/{id}"),
        ("/s/[masked]/x", "/s/{id}/x"),
        ("/cart;jsessionid=A1B2", "/cart"),
        ("/app.3f9a8c1d.js", "/app.{hash}.js"),
        ("/assets/index-BxK3_a9Z.js", "/assets/index-{hash}.js"),
        ("/rest/api/2/issue/5", "/rest/api/2/issue/{id}"),
        ("/#/users/5", "/#/users/{id}"),
    ],
)
def test_ids_and_tokens_become_placeholders(path, template):
    assert templates([path]) == {template}


@pytest.mark.parametrize(
    "name",
    [
        *("v2", "oauth2", "2fa", "deadbeef", "getOAuth2AccessToken", "X509Certificate.html"),
        *("jquery-3.6.0.min.js", "SelectFilter2.js", "password_change", "HTTP_REDIRECTS"),
        *("XMLHttpRequest", "index.php", "ListS3Buckets", "logo@2x.png"),
    ],
)
def test_names_stay(name):
    assert shape(name) == name


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits, "0123456789abcdef"])
def test_nearly_all_random_tokens_are_recognised(alphabet):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(alphabet, k=24)) for _ in range(500)]
    assert sum(shape(token) == "{}" for token in tokens) >= 475


def test_a_placeholder_takes_the_name_that_the_code_gave_it():
    assert templates(["/users/1"], ["/users/{userId}"]) == {"/users/{userId}"}


def test_words_are_a_variable_only_among_very_many_siblings():
    assert len(templates(f"/wiki/{name}" for name in NAMES[:99])) == 99
    pages = [f"/wiki/{name}{below}" for name in NAMES for below in ("", "/history")]
    assert templates(pages, ["/wiki/search"]) == {
        "/wiki/{id}",
        "/wiki/{id}/history",
        "/wiki/search",
    }
    assert templates([f"/why-{name}-matters" for name in NAMES[:25]] + ["/about"]) == {
        "/{id}",
        "/about",
    }


def test_routes_and_collections_are_never_merged():
    assert len(templates([], [f"/api/get-{name}-list" for name in NAMES])) == len(NAMES)
    assert len(templates(f"/admin/{name}/1/change" for name in NAMES)) == len(NAMES)
    assert len(templates(f"/tools/{name}.php" for name in NAMES)) == len(NAMES)


@given(st.lists(st.text("/{}a1-.;id2", max_size=14).map("/".__add__), min_size=1))
def test_placeholders_in_one_template_differ(paths):
    for template in templates(paths):
        names = PLACEHOLDER.findall(template)
        assert len(names) == len(set(names))
        assert "{}" not in names
