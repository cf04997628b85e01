"""The parts that need no browser."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from katanapy.browser.chromium import switches
from katanapy.browser.requests import Cause, PageRequest
from katanapy.browser.states import Action, PageState, StateGraph
from katanapy.errors import UsageError
from katanapy.options import load_options
from katanapy.record import Reason

URL = "http://site.test/api"
DEFAULTS, FILLING = load_options({}), load_options({"automatic_form_fill": True})


def refusal(body, cause, options=DEFAULTS, reads=None, headers=None):
    text = body if isinstance(body, str) else json.dumps(body)
    request = PageRequest("POST", URL, headers or {}, text.encode(), "xhr")
    return request.refusal(cause, options, set() if reads is None else reads)


@pytest.mark.parametrize(
    "body",
    [
        {"query": "mutation { add }"},
        {"query": "# note\nquery A { a } mutation B { b }"},
        [{"query": "{ a }"}, {"query": "fragment F on T { a } mutation { b }"}],
        "mutation Add { add }",
        "_method=DELETE",
        "action=delete&id=1",
        {"op": "logout"},
        '--b\r\nContent-Disposition: form-data; name="_method"\r\n\r\nput\r\n--b--',
    ],
)
def test_a_disguised_destructive_post_is_held_even_on_load(body):
    assert refusal(body, Cause.LOAD, FILLING) is Reason.UNSAFE


def test_a_method_override_header_counts():
    assert refusal("a=1", Cause.LOAD, headers={"X-HTTP-Method-Override": "PUT"}) is Reason.UNSAFE


def test_a_query_that_mentions_a_mutation_reads():
    assert refusal({"query": '{ find(text: "} mutation {") { id } }'}, Cause.ACTION) is None


def test_a_click_may_turn_the_page_of_what_was_read_on_load_and_no_more():
    reads = set()
    assert refusal({"op": "list", "page": 1}, Cause.LOAD, reads=reads) is None
    assert refusal({"op": "list", "page": 2}, Cause.ACTION, reads=reads) is None
    assert refusal({"op": "like", "page": 2}, Cause.ACTION, reads=reads) is Reason.WRITE


@given(st.binary() | st.text('{}[]":=&-\r\n;name#querymutation ').map(str.encode))
def test_no_body_gets_out_after_an_unsafe_control(body):
    request = PageRequest("POST", URL, {}, body, "xhr")
    assert request.refusal(Cause.UNSAFE, FILLING, {request.reading}) is Reason.UNSAFE


def state(exact, fuzzy=None, controls=0):
    return PageState(exact, fuzzy, URL, "", 0, "", None, controls)


@given(st.integers(0, 2**64 - 1), st.sets(st.integers(0, 63), max_size=8))
def test_states_are_equal_within_three_bits_unless_a_control_differs(value, flipped):
    graph, near = StateGraph(), value ^ sum(1 << bit for bit in flipped)
    first = graph.add(state("a", value))
    assert (graph.add(state("b", near)) is first) == (len(flipped) <= 3)
    assert graph.add(state("a", value, controls=1)) is not first


def test_the_path_is_the_shortest():
    graph = StateGraph()
    a, b, c, d = (graph.add(state(name)) for name in "abcd")
    for origin, name, to in ((a, "1", b), (b, "2", c), (c, "3", d), (b, "4", d)):
        graph.connect(origin, Action("click", name), to)
    assert [edge.action.id for edge in graph.path(a, d)] == ["1", "4"]
    assert graph.path(d, a) is None


def test_a_switch_keeps_the_commas_in_its_value():
    pieces = load_options({"headless_options": "--window-size=800,600,--mute-audio,lang=de"})
    assert switches(pieces.headless_options) == [
        "--window-size=800,600",
        "--mute-audio",
        "--lang=de",
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"hybrid": True},
        {"captcha_solver_provider": "other", "captcha_solver_key": "k"},
        {"captcha_solver_provider": "capsolver"},
        {"chrome_ws_url": "localhost:9222"},
        {"fingerprint_strategy": "pixels"},
    ],
)
def test_bad_browser_options_are_refused(options):
    with pytest.raises(UsageError):
        load_options({"headless": True, **options})
