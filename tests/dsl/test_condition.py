from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from katanapy.dsl.condition import compile_condition
from katanapy.dsl.functions import OF_TEXT, OF_VALUES
from katanapy.dsl.values import BINARY
from katanapy.dsl.variables import variable
from katanapy.options import load_options
from katanapy.record import Outcome, Record, RequestInfo, ResponseInfo

RECORD = Record(
    timestamp="2026-01-02T03:04:05",
    request=RequestInfo(
        method="POST",
        endpoint="https://a.test/v2/users?id=7",
        body="sent",
        custom_fields={"email": ["me@a.test"]},
    ),
    response=ResponseInfo(
        status_code=200,
        headers={"X-Powered-By": "PHP/8.2", "Status-Code": "500", "Error": "forged"},
        body="héllo\nworld",
        content_length=12,
        technologies=["Nginx:1.22", "PHP"],
    ),
    depth=1,
    outcome=Outcome.FETCHED,
)


def value(text):
    return compile_condition(text).evaluate(partial(variable, RECORD, "a.test:443", ""))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 8 / 4 % 3", 5),
        ("-2 ** 2", 4),
        ("1 << 2 + 1 | 0x10", 24),
        ("~5 & 7 ^ 1", 3),
        ("true || false && false", True),
        ("!(1 > 2) && 'a' <= 'b'", True),
        ("status_code == '200'", False),
        ("true == 1", False),
        ("'n' + status_code + 1.5", "n2001.5"),
        ("status_code in (301, 200) && depth IN (1) && 'PHP' in technologies", True),
        (r"url =~ 'v\d+/' && url =~ 'v\\d' && method !~ '^G'", True),
        (r""" "it's \"x\"" """, 'it\'s "x"'),
        ("depth > 0 ? 'deep' : depth < 0 ? 'odd' : 'seed'", "deep"),
        ("(false ? 1) ?? 2", 2),
        ("server ?? [x-powered-by]", "PHP/8.2"),
        ("root_hostname + request_body + outcome + reason", "a.testsentfetched"),
        ("to_string(technologies)", "[Nginx:1.22 PHP]"),
        ("to_string(custom_fields)", "map[email:[me@a.test]]"),
        ("status_code", 200),
        ("error", None),
        ("server != 'x'", None),
        ("!contains(server, 'x')", None),
        ("server == 'x' || depth == 1", True),
        ("server == 'x' && depth == 2", False),
        ("server == 'x' && depth == 1", None),
        ("url > 1", None),
        ("1 / 0", None),
        ("10 ** 999", None),
        ("contains(url, 'users') && containsany(url, 'q', 7) && !contains_all(url, 7, 'q')", True),
        ("starts_with(url, 'ftp', 'https') && ends_with(url, 7)", True),
        ("line_starts_with(body, 'wor') && line_ends_with(body, 'llo')", True),
        ("equals_any(status_code, 404, 200)", True),
        ("regex('^h', url) && regex_any('^s', url, 's') && !regex_all('^s', url, 's')", True),
        ("len(body) + len(technologies) + count(url, '/')", 18),
        ("to_upper(tolower('É')) + to_number('1.0')", "É1"),
        ("to_number('x')", None),
        ("to_bool('true') && !to_bool(0)", True),
        ("compare_versions('v1.10.0', '> 1.9', '<2') && compare_versions('1.2', '1.2.0')", True),
        ("compare_versions('1.2.9', '~> 1.2.3') && !compare_versions('1.3', '~> 1.2.3')", True),
        ("compare_versions('2.0.0-rc1', '>= 2.0.0')", False),
        (
            "concat(1, '-', true) + join('+', split('a,b,c', ',', 2)) + join('', 1, 2)",
            "1-truea+b,c12",
        ),
        ("index(split('abcd', 2), 1) + index('xy', 0) + substr('hello', 1, 3)", "cdxel"),
        ("index(technologies, 2)", None),
        ("replace('aXa', 'a', 'b') + replace_regex('k=1', '(\\w)=(\\d)', '$2${1}$$')", "bXb1k$"),
        (
            "trim('-a-', '-') + trim_left('-b', '-') + trim_right('c-', '-') + trim_space(' d')",
            "abcd",
        ),
        ("trim_suffix(trim_prefix('aabb', 'a'), 'b')", "ab"),
        (
            "url_encode('a b/é!') + url_decode('%41+') + url_encode('-', true)",
            "a%20b%2F%C3%A9!A+%2D",
        ),
        ("html_escape('<\"') + html_unescape('&amp;')", "&lt;&#34;&"),
        ("base64('Hello') + base64_py('a') + base64_decode('SGk=')", "SGVsbG8=YQ==\nHi"),
        ("hex_encode(hex_decode('ff61'))", "ff61"),
        ("md5('Hello')", "8b1a9953c4611296a827abf8c47804d7"),
        ("sha1('Hello')", "f7ff9e8b7bb2e09b70935a5d785e0cc5d9d0abf0"),
        ("substr(sha256('Hello'), 0, 8) + substr(sha512('Hello'), 0, 8)", "185f8db33615f80c"),
        ("mmh3('Hello')", "316307400"),
    ],
)
def test_values(text, expected):
    assert value(text) == expected


def test_only_true_holds():
    texts = ("1", "'true'", "x", "true")
    assert [text for text in texts if compile_condition(text).holds({}.get)] == ["true"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("status_code ==", "position 15: the condition ends too soon"),
        ("status_code == 200 and true", "position 20: unexpected 'and'"),
        ("response.status_code", "position 9: unexpected '.'"),
        ("url == 'x", "position 8: this quote is never closed"),
        ("1 + __import__('os')", "position 5: unknown function __import__"),
        ("contain(url, 'x')", "position 1: unknown function contain; did you mean contains"),
        ("contains(url)", "position 1: too few arguments for contains"),
        ("len(url, 1)", "position 1: too many arguments for len"),
        ("url =~ '('", "position 8: .* not a valid RE2 pattern"),
        ("regex('(?=a)', url)", "position 7: .* not a valid RE2 pattern"),
        ("!" * 5000 + "true", "nested more than 100 deep"),
        ("1" * 30_000, "longer than"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_found_at_start_up(text, message):
    with pytest.raises(ValueError, match=message):
        compile_condition(text)


def test_a_long_list_of_alternatives_is_not_nesting():
    assert value(" || ".join(f"status_code == {code}" for code in range(500))) is True


def test_naming_a_variable_turns_on_what_fills_it():
    options = load_options({"mdc": "len(forms) > 0", "fdc": "'PHP' in technologies"})
    assert (options.form_extraction, options.tech_detect) == (True, True)


ATOMS = st.sampled_from(
    [
        *("url", "technologies", "custom_fields", "nothing", "true", "0", "1", "0.5", "-1"),
        *("''", "'ff'", "'$9'", "'$x'", "'é'", "'1e999'", "'nan'", "hex_decode('ff')", "9" * 400),
    ]
)


def compounds(parts):
    calls = st.builds(
        lambda name, arguments: f"{name}({', '.join(arguments)})",
        st.sampled_from([*OF_TEXT, *OF_VALUES]),
        st.lists(parts, min_size=1, max_size=3),
    )
    operators = st.sampled_from([*BINARY, "&&", "||", "??", "?", ","])
    return calls | st.builds("({} {} {})".format, parts, operators, parts)


@settings(max_examples=600)
@given(st.recursive(ATOMS, compounds, max_leaves=6) | st.text())
def test_a_condition_that_compiles_never_fails_on_a_record(text):
    try:
        compile_condition(text)
    except ValueError:
        return
    assert isinstance(value(text), float | str | bool | list | dict | None)
