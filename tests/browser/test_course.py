import pytest

from tests.browser import course


@pytest.mark.parametrize("group", ["MOUSE", "KEYBOARD", "FLOWS", "LATE", "PLACES"])
def test_every_obstacle_is_passed(serve, explore, group):
    cases = getattr(course, group)
    obstacles = course.Course(cases)
    done = explore(serve(obstacles.routes), automatic_form_fill=True)
    assert obstacles.solved(done.urls) == set(cases)


def test_no_obstacle_is_passed_without_a_browser(serve, crawl):
    obstacles = course.Course()
    assert not obstacles.solved(crawl(serve(obstacles.routes), automatic_form_fill=True).urls)


def test_hybrid_renders_and_waits_but_does_not_act(serve, explore):
    obstacles = course.Course({name: course.CASES[name] for name in ("click", "timer", "module")})
    done = explore(serve(obstacles.routes), headless=False, hybrid=True)
    assert obstacles.solved(done.urls) == {"timer", "module"}
