import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from katanapy.engine.target import Target
from katanapy.net.resolver import AddressGuard
from katanapy.options import load_options
from katanapy.scope.addresses import Exclusions
from katanapy.scope.credentials import Credentials
from katanapy.scope.hosts import Scope
from katanapy.scope.seeds import parse_seed, parse_seeds
from katanapy.scope.urls import split_url

LABELS = st.text("abcxyz019", min_size=1, max_size=8).map("a".__add__)


def in_scope(url, seed="www.example.com", **options):
    scope = Scope(parse_seeds([seed]), load_options(options))
    return scope.place(split_url(url), "from") is not None


@pytest.mark.parametrize(
    ("options", "inside", "outside"),
    [
        ({}, "example.com a.b.example.com:8443 WWW.example.com.", "example.org example.com.au"),
        ({"field_scope": "fqdn"}, "www.example.com", "example.com a.www.example.com"),
        ({"field_scope": "dn"}, "example.org a.example.co.uk", "myexample.com example.evil.com"),
        ({"field_scope": r"\.corp$"}, "a.corp www.example.com", "a.corp.com b.example.com"),
        ({"no_scope": True, "crawl_out_scope": "bad"}, "other.org", "bad.org"),
        ({"valid_external_domains": "github.com"}, "gist.github.com", "notgithub.com"),
        ({"exclude": r"^cdn\.,8443"}, "a.example.com", "cdn.example.com a.example.com:8443"),
        ({"seed": "me.github.io"}, "a.me.github.io", "you.github.io"),
        ({"seed": "github.io"}, "github.io", "you.github.io"),
        ({"seed": "shop.co.uk"}, "a.shop.co.uk", "other.co.uk"),
        ({"seed": "app.corp.internal"}, "db.corp.internal", "other.internal"),
        ({"seed": "example.com:8443"}, "a.example.com:8443", "example.com"),
        ({"seed": "10.0.0.1"}, "10.0.0.1:8443 0xa.1", "10.0.0.2 11.0.0.1"),
    ],
)
def test_hosts(options, inside, outside):
    assert all(in_scope(f"https://{host}/", **options) for host in inside.split())
    assert not any(in_scope(f"https://{host}/", **options) for host in outside.split())


@given(LABELS, st.sampled_from(["rdn", "fqdn", "dn"]))
def test_look_alikes_are_never_in_scope(label, mode):
    for url in (
        f"https://{label}example.com/",
        f"https://www.example.com.{label}.org/",
        f"https://www.example.com@{label}.org/",
        f"https://{label}.org\\@www.example.com/",
        f"https://{label}.org/www.example.com?www.example.com#www.example.com",
    ):
        assert not in_scope(url, field_scope=mode)


@given(st.lists(LABELS, max_size=3), st.integers(1, 65535))
def test_every_subdomain_and_port_is_in_scope(labels, port):
    assert in_scope(f"http://{'.'.join([*labels, 'example.com'])}:{port}/")


@pytest.mark.parametrize(
    ("seed", "options", "trusted", "untrusted"),
    [
        ("https://a.test", {}, "https://www.a.test", "http://a.test https://a.test:8443"),
        ("http://www.a.test", {}, "https://a.test http://a.test", "http://b.a.test"),
        ("a.test", {"credential_hosts": "*.b.test"}, "https://c.b.test", "http://c.b.test"),
    ],
)
def test_who_gets_credentials(seed, options, trusted, untrusted):
    credentials = Credentials(parse_seeds([seed]), load_options({"headers": "K: v"} | options))
    assert all("K" in credentials.headers_for(split_url(url)) for url in trusted.split())
    assert not any("K" in credentials.headers_for(split_url(url)) for url in untrusted.split())


class FixedAnswers:
    """Stands in for DNS, so that nothing is looked up or connected to."""

    def __init__(self, **answers):
        self._answers = answers

    async def addresses(self, host):
        return self._answers[host]


def refusal(seed_address, link_addresses, **options):
    target = Target("seed", 1)
    target.seeds.append(parse_seed("seed"))
    answers = FixedAnswers(seed=[seed_address], link=link_addresses)
    guard = AddressGuard(answers, Exclusions(()), load_options(options))
    return asyncio.run(guard.refusal("link", target))


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"),
    ],
)
def test_public_seed_does_not_lead_to_a_private_address(address):
    public = "93.184.215.14"
    assert refusal(public, [public]) is None
    assert refusal(public, [public, address]) == "private_address"
    assert refusal(public, [address], allow_private_addresses=True) is None
    assert refusal("10.0.0.5", [address]) is None
