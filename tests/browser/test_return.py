"""Each step of the return to origin. The summary counts the way that each return took."""

import json

from tests.browser.course import Course, script
from tests.support.crawls import read_jsonl

# `show` replaces the page's buttons. Only the last button of the first screen finds anything.
SCREENS = """
const show = (buttons) => {
    m.replaceChildren();
    for (const [textContent, onclick] of Object.entries(buttons))
        add(m, 'button', {textContent, onclick});
};"""


def run(serve, explore, code, **options):
    obstacles = Course({"page": script(SCREENS + code, "<main id=m></main>")})
    done = explore(serve(obstacles.routes), **options)
    ways = {name[11:] for name in done.summary["browser"] if name.startswith("returns_by_")}
    return done, ways, bool(obstacles.solved(done.urls))


def test_an_element_that_is_still_there_is_reused(serve, explore):
    code = "show({first: () => add(m, 'p', {id: 'x'}), last: hit})"
    assert run(serve, explore, code)[1:] == ({"element"}, True)


def test_history_leads_back_from_a_route(serve, explore):
    code = """const home = () => show({away: () => { history.pushState(0, '', '/away'); show({}) },
        last: hit}); onpopstate = home; home()"""
    assert run(serve, explore, code)[1:] == ({"element", "history"}, True)


def test_the_shortest_known_path_is_followed(serve, explore):
    code = """const home = () => show({open: inner});
        const inner = () => show({back: home, last: hit}); home()"""
    assert run(serve, explore, code)[1:] == ({"element", "shortest_path"}, True)


def test_a_dead_end_is_left_through_a_fresh_tab_with_the_storage_it_began_with(serve, explore):
    code = """if (!localStorage.over)
        show({end: () => { localStorage.over = 1; show({}) }, last: hit})"""
    assert run(serve, explore, code)[1:] == ({"element", "fresh_tab"}, True)


def test_a_state_that_never_comes_again_is_a_named_error(serve, explore):
    code = "show({end: () => show({}), [Math.random()]: hit})"
    done, *_ = run(serve, explore, code)
    failures = [line for line in read_jsonl(done.folder / "states.jsonl") if "error" in line]
    assert "NoNavigationPossible" in json.dumps(failures)
    assert done.summary["browser"]["failed_actions"] and done.status == 0
