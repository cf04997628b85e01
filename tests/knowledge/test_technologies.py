import pytest
from hypothesis import given
from hypothesis import strategies as st

from katanapy.knowledge.results import TECHNOLOGIES
from katanapy.knowledge.technologies.detector import inspector
from katanapy.knowledge.technologies.rules import Rule, RuleSet
from tests.knowledge.samples import inspect

INSPECTOR = inspector(None)


def detect(body="", **details):
    return inspect(INSPECTOR, body, **details).extra(TECHNOLOGIES, list[str]) or []


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (("server", "nginx/1.22.1"), ["Nginx:1.22.1"]),
        (("X-Powered-By", "PHP/8.2.7"), ["PHP:8.2.7"]),
        (("Set-Cookie", "JSESSIONID=1; Path=/"), ["Java"]),
        (("X-Powered-By", "Express"), ["Express", "Node.js"]),
        (("Server", "home-made"), []),
    ],
)
def test_headers_and_cookies(header, expected):
    assert detect(headers=[header]) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<meta name="Generator" content="WordPress 6.4.2">', ["MySQL", "PHP", "WordPress:6.4.2"]),
        ('<script src="/js/jquery-3.7.1.min.js"></script>', ["jQuery:3.7.1"]),
        ('<link rel="stylesheet" href="/wp-content/a.css">', ["MySQL", "PHP", "WordPress"]),
        ("<script>s.src='//www.googletagmanager.com/gtm.js'</script>", ["Google Tag Manager"]),
        ("<script>window.wp_username = 'a'</script>", ["MySQL", "PHP", "WordPress"]),
        ("<p>We moved from /wp-content/ and jquery-3.7.1.min.js</p>", []),
    ],
)
def test_markup(markup, expected):
    assert detect(markup) == expected


def test_the_address():
    assert detect(path="/index.php?a=1") == ["PHP"]


@pytest.mark.parametrize(
    ("rule", "text", "version"),
    [
        (r"a-([\d.]+)?\;version:\1", "a-1.2", "1.2"),
        (r"a-([\d.]+)?\;version:\1", "a-", ""),
        (r"a(-pro)?\;version:\1?Pro:Free", "a-pro", "Pro"),
        (r"a(-pro)?\;confidence:50\;version:\1?Pro:Free", "a", "Free"),
        (r"a/(.+)\;version:\1", "a/1\x1b[2J<b>", "1"),
    ],
)
def test_versions(rule, text, version):
    assert Rule("A", rule).search(text.encode()).version == version


def test_a_pattern_that_re2_refuses_leaves_the_others_in_place():
    rules = RuleSet([("A", "a(?!b)"), ("B", ["x", "b"])])
    assert [sighting.technology for sighting in rules.search(b"ac b")] == ["B"]


@given(st.text(max_size=30), st.sampled_from(["Server", "Set-Cookie"]))
def test_any_text_is_read_without_trouble(text, name):
    body = (
        f"<script src='{text}'></script><script>{text}</script><meta name=generator content={text}>"
    )
    assert "Nginx" in " ".join(detect(body, headers=[(name, text), ("Server", "nginx")]))
