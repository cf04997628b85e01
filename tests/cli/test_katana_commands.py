"""The standard-mode commands of Katana's manual, with a local site for their target."""

import shlex
from pathlib import Path

import pytest

from tests.cli.command import katanapy
from tests.support.server import Reply, links

STORY = " ".join(f"word{number}" for number in range(200))
KNOWN = {"/robots.txt", "/sitemap.xml"}
PAGES = {"/", "/default.php", "/private", "/copy/1", "/copy/2", "/copy/3"}
EXTRAS = {"/extra/1", "/extra/2", "/extra/3"}
FIELDS = """- name: email
  type: regex
  regex:
  - '([a-zA-Z0-9._-]+@[a-zA-Z0-9._-]+\\.[a-zA-Z0-9_-]+)'
"""


@pytest.fixture
def site(serve):
    routes = {
        "/": links(*PAGES) + "Write to help@shop.test or call +1 212-555-0142",
        "/default.php": Reply("php", headers={"X-Powered-By": "PHP/8.2.1"}),
        "/private": Reply("no", 403, headers={"Server": "cloudflare", "CF-RAY": "1-AMS"}),
    }
    for number in (1, 2, 3):
        routes[f"/copy/{number}"] = f"<p>{STORY}</p>" + links(f"/extra/{number}")
    return serve(routes)


def run(site, command):
    ran = katanapy("-u", site.url, *shlex.split(command))
    assert ran.status == 0, ran.stderr
    return ran


@pytest.mark.parametrize(
    ("command", "followed"),
    [("-pcs", 1), ("-pcs -pcsm tfidf -pcst 0.85 -pcsn 2", 2), ("-pcs -pcsm bm25", 1)],
)
def test_similarity(site, command, followed):
    assert run(site, command).paths(site) == PAGES | EXTRAS | KNOWN
    assert len(EXTRAS.intersection(site.paths)) == followed


@pytest.mark.parametrize("command", ["-f email,phone", "-f email,phone -flc fields.yaml"])
def test_custom_fields(site, command):
    Path("fields.yaml").write_text(FIELDS)
    assert run(site, command).lines == ["help@shop.test", "+1 212-555-0142"]
    assert site.paths.count("/") == 1


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("-mdc 'status_code == 200'", PAGES - {"/private"}),
        ("-mdc 'status_code != 403'", (PAGES | EXTRAS | KNOWN) - {"/private"}),
        ("""-mdc 'contains(endpoint, "default")'""", {"/default.php"}),
        ("""-mdc 'contains(to_lower(technologies), "php")'""", {"/default.php"}),
        (
            """-fdc 'contains(to_lower(technologies), "cloudflare")'""",
            (PAGES | EXTRAS | KNOWN) - {"/private"},
        ),
    ],
)
def test_conditions(site, command, shown):
    assert run(site, command).paths(site) == shown
    assert set(site.paths) == PAGES | EXTRAS


def test_flags_with_nothing_to_do_are_accepted(site):
    ran = run(site, "-duc -jc -jsl -tlsi -nc")
    assert ran.paths(site) == PAGES | EXTRAS | KNOWN
    assert "-hl gives a real browser's TLS handshake" in ran.stderr
