from types import SimpleNamespace

from katanapy.browser.widgets import Widgets


def test_a_route_is_explored_from_one_page_and_from_its_own():
    widgets, action = Widgets(), SimpleNamespace(id="button")
    assert not widgets.is_taken("/route", action, page="/first")
    assert not widgets.is_taken("/route", action, page="/first")
    assert widgets.is_taken("/route", action, page="/second")
    assert not widgets.is_taken("/route?id=2", action, page="/second")
    assert not widgets.is_taken("/route", action, page="/route")
