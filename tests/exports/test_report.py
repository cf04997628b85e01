import json

import pytest
from playwright.sync_api import expect

from tests.exports.support import SITE, as_jsonl, needs_chromium, record, seed
from tests.support.server import Reply, links

pytestmark = needs_chromium
expect.set_options(timeout=30_000)

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"


@pytest.fixture
def report(chromium, export, tmp_path):
    """Opens the report of a run. It must raise no error, and request nothing but itself."""
    page, events = chromium.new_page(), []
    for name in ("pageerror", "dialog", "console", "request"):
        page.on(name, lambda event, name=name: events.append((name, str(event))))

    def show(source):
        export(source, "html", "-o", tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert [name for name, _ in events] == ["request"], events


def open_view(page, title):
    page.locator("#nav a", has_text=title).click()
    expect(page.locator("h1")).to_have_text(title)
    return page.locator("#view")


def test_crawled_markup_stays_text(serve, crawl, report):
    title = MARKUP.replace("<", "&lt;")
    form = f"<form method=post action=/send><input name='{MARKUP}'></form>"
    last = Reply(f"<title>{title}</title>{form}", headers={"X-Note": MARKUP})
    site = serve({"/": links("/step"), "/step": links(f"/last?{MARKUP}=1"), "/last": last})
    page = report(crawl(site, known_files="none").folder)
    expect(open_view(page, "Forms")).to_contain_text(MARKUP)
    expect(open_view(page, "Endpoints")).to_contain_text(MARKUP.partition("=")[0])
    open_view(page, "URLs").locator("button.line", has_text="/last").click()
    expect(page.locator("#detail dd").first).to_have_text(MARKUP)
    expect(page.locator("#detail pre")).to_contain_text(f"X-Note: {MARKUP}")
    steps = page.locator(".path .link").all_inner_texts()
    assert [step[:5] for step in steps] == ["/", "/step", "/last"]
    assert page.locator("img").count() == 0


def test_every_section(tmp_path, report):
    secret = {"id": "1", "kind": MARKUP, "severity": "high", "line": 3, "excerpt": "k=[masked]"}
    known = {"PageType": "login", "secrets": {"findings": [secret]}}
    known["Forms"] = [{"type": "sign-in", "fields": {"user": "username"}}]
    records = [
        seed(response={"technologies": ["Nginx:1.22"], "knowledgebase": known}),
        record("/u/1?tab=a", request={"custom_fields": {"email": ["a@site.test"]}}),
        *(record("/u/2"), record("/boom", 500), record("/guess", 404, guess=True)),
        record("/in", method="POST", body="user=", reason="write", request={"tag": "form"}),
        record("/slow", outcome="failed", reason="timeout", error="no reply in 10 s"),
        record(f"javascript:{MARKUP}", reason="out_of_scope"),
    ]
    states = [{"type": "state", "id": name, "url": f"{SITE}/", "title": name} for name in "AB"]
    action = {"type": "action", "from": "A", "to": "B", "kind": "click", "label": MARKUP}
    (tmp_path / "records.jsonl").write_text(as_jsonl(records))
    (tmp_path / "states.jsonl").write_text(as_jsonl([*states, action]) + json.dumps(action)[:9])
    page = report(tmp_path)
    expect(page.locator(".warning")).to_contain_text("stopped early")
    for title, texts in {
        "Site tree": ["u/", "boom"],
        "Endpoints": ["/u/{id}", "tab", "2 URLs"],
        "Forms": ["/in", "user", "sign-in"],
        "Secrets": [MARKUP, "high", "k=[masked]"],
        "Technologies": ["Nginx 1.22"],
        "Page types": ["login"],
        "Extracted fields": ["a@site.test"],
        "Errors": ["500", "timeout"],
        "Left out": ["Out of scope", "Form or write"],
    }.items():
        view = open_view(page, title)
        for summary in view.locator("section > .list > details:not([open]) > summary").all()[::-1]:
            summary.click()
        for text in texts:
            expect(view).to_contain_text(text)
        expect(view).not_to_contain_text("/guess")
    open_view(page, "State graph").locator(".state", has_text="B").click()
    expect(page.locator("#detail .path")).to_contain_text(f"click {MARKUP}")
    assert page.locator("img").count() == 0


def test_search_and_filters_draw_only_a_page_of_a_long_list(saved, report):
    many = (record(f"/item/{n}", 404 if n % 1000 == 0 else 200) for n in range(1, 6001))
    page = report(saved(seed(), *many))
    lines = open_view(page, "URLs").locator("button.line")
    expect(lines).to_have_count(100)
    page.locator(".more").click()
    expect(lines).to_have_count(600)
    page.fill("#search", "ITEM/599 -5995")
    expect(lines).to_have_count(10)
    page.fill("#search", "")
    page.select_option("#result", "refused")
    expect(lines).to_have_count(6)


def test_light_and_dark(saved, report):
    page = report(saved(seed()))
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.click("#theme")
    assert page.evaluate(background) == light
