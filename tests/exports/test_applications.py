"""Exports and diffs of whole applications."""

import json

import pytest

from tests.exports.support import needs_chromium, valid_har, valid_openapi
from tests.support.crawls import run_spider
from tests.support.django_admin import DjangoAdmin
from tests.support.httpbin import httpbin
from tests.support.server import Reply

BUNDLE = """
const api = (path, init) => fetch("/api/v1" + path, init).then((reply) => reply.json());
const remove = (noteId) => fetch(`/api/v1/notes/${noteId}`, {method: "DELETE"});
const add = (text) => fetch("/api/v1/notes", {method: "POST", body: JSON.stringify({text})});
api("/notes?limit=5").then((notes) => notes.forEach((note) => {
  const button = document.body.appendChild(document.createElement("button"));
  button.textContent = "Open " + note.text;
  button.onclick = () => api("/notes/" + note.id).then((full) => {
    location.hash = "/notes/" + full.id;
    document.body.innerHTML = "<h1>Note</h1><textarea></textarea><p>Written by its author</p>";
  });
}));
"""


@pytest.fixture(scope="module")
def django_runs(tmp_path_factory):
    """Two crawls of one admin, and one of the admin with a further model."""
    folder, runs = tmp_path_factory.mktemp("django"), []
    for extra_model, times in ((False, 2), (True, 1)):
        with DjangoAdmin(tmp_path_factory.mktemp("admin"), extra_model=extra_model) as admin:
            for _ in range(times):
                options = {"domain": admin.url, "headers": f"Cookie: {admin.cookie}", "depth": 3}
                runs.append(run_spider(folder / str(len(runs)), **options).folder)
    return runs


@pytest.mark.timeout(600)
def test_django_exports_are_valid(django_runs, export):
    paths = valid_openapi(export(django_runs[0], "openapi"))["paths"]
    assert set(paths["/admin/auth/user/{id}/change/"]) == {"get", "post"}
    assert len(valid_har(export(django_runs[0], "har"))) > 100


@pytest.mark.timeout(600)
def test_django_diffs(django_runs, command):
    first, second, extended = django_runs
    unchanged = command("diff", first, second, "--fail-on", "any")
    assert (unchanged.status, unchanged.out) == (0, "")
    found = json.loads(command("diff", first, extended, "--json").out)
    assert {field for field, changes in found.items() if changes} == {"notes", "added", "access"}
    assert {change["endpoint"].partition("/admin/")[2] for change in found["added"]} == {
        "billing/",
        *(f"billing/invoice/{end}" for end in ("", "add/")),
        *(f"billing/invoice/{{id}}/{end}/" for end in ("change", "delete", "history")),
    }


def test_httpbin_exports_are_valid(crawl, export):
    with httpbin() as (url, _):
        run = crawl(url, depth=3, timeout=60)
    document = valid_openapi(export(run.folder, "openapi"))
    assert document["servers"] == [{"url": url}]
    assert {"get", "post", "delete"} <= set(document["paths"]["/status/{codes}"])
    answer = document["paths"]["/uuid"]["get"]["responses"]["200"]["content"]["application/json"]
    assert answer["schema"]["properties"] == {"uuid": {"type": "string", "format": "uuid"}}
    assert len(valid_har(export(run.folder, "har"))) > 30


@needs_chromium
def test_single_page_app_exports_are_valid(serve, crawl, export):
    note = '{"id": 7, "text": "milk"}'
    site = serve(
        {
            "/": '<title>Notes</title><body><script src="/app.3f9a8c1d.js"></script>',
            "/app.3f9a8c1d.js": Reply(BUNDLE, type="text/javascript"),
            "/api/v1/notes": Reply(f"[{note}]", type="application/json"),
            "/api/v1/notes/7": Reply(note, type="application/json"),
        }
    )
    run = crawl(site, headless=True, timeout=60)
    paths = valid_openapi(export(run.folder, "openapi"))["paths"]
    assert set(paths["/api/v1/notes"]) == {"get", "post"}
    (one,) = [item for path, item in paths.items() if path.startswith("/api/v1/notes/{")]
    assert set(one) == {"get", "delete"}
    assert "200" in one["get"]["responses"]
    urls = {entry["request"]["url"] for entry in valid_har(export(run.folder, "har"))}
    assert f"{site.url}/api/v1/notes/7" in urls
    assert "Open milk" in export(run.folder, "html").partition('id="run"')[2]
