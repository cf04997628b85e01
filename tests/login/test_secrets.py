import html
import json
import subprocess
import sys
from urllib.parse import quote, quote_plus

from hypothesis import given
from hypothesis import strategies as st

from katanapy.scope.masking import MASK, Masker
from tests.login.app import ACCOUNT, PASSWORD, App, cookie
from tests.support.server import links

TOKEN = "tok-9f8e7d6c5b4a3210"


def careless_app(serve):
    """It repeats the password, the cookie and the token in links, forms, text and errors."""
    app = App(serve, lifetime=15, extra=links("/echo"))

    def echo(request):
        session = cookie(request, "sid")
        return f"""<a href="/logout">Log out</a> {html.escape(PASSWORD)} {request.headers}
            <script>var me = {json.dumps({"pw": PASSWORD})}; fetch("/api?k={TOKEN}")</script>
            {links(f"/p;jsessionid={session}", f"/q?pw={quote_plus(PASSWORD)}", f"/t/{TOKEN}")}
            <form method=post action=/save><input type=hidden name=s value={session}>
            <input name=key value={TOKEN}></form>"""

    app.site.routes["/echo"] = echo
    return app


def assert_nothing_leaks(app, folder, *extra):
    command = [sys.executable, "-m", "katanapy", "-u", app.url, "-al", ACCOUNT, "-j", "-debug"]
    command += ["-H", f"Authorization: Bearer {TOKEN}", "-output-dir", folder / "run", "-fx"]
    command += ["-o", folder / "out", "-sr", "-srd", folder / "stored", "-elog", folder / "errors"]
    done = subprocess.run(
        [*command, *extra], capture_output=True, stdin=subprocess.DEVNULL, cwd=folder, check=False
    )
    assert done.returncode == 0, done.stderr
    assert f"/t/{TOKEN}" in app.site.paths
    written = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert {"state.sqlite", "records.jsonl", "out"} <= {path.name for path in written}
    assert any("stored" in path.parts for path in written)
    written |= {"stdout": done.stdout, "stderr": done.stderr}
    secrets = [PASSWORD, quote(PASSWORD), quote_plus(PASSWORD), "w0rd", TOKEN, *app.sessions]
    for secret in secrets:
        leaks = [place for place, data in written.items() if secret.encode() in data]
        assert not leaks + [place for place in written if secret in str(place)], secret


def test_nothing_that_a_run_writes_holds_a_credential(serve, tmp_path):
    assert_nothing_leaks(careless_app(serve), tmp_path)


def test_password_that_is_a_common_word_leaves_urls_alone():
    masker = Masker([], enabled=True)
    masker.add_password("admin")
    assert masker.text("/admin/?user=admin&password=admin") == f"/admin/?user=admin&password={MASK}"


def test_tokens_in_browser_storage_are_found():
    masker = Masker([], enabled=True)
    items = {"theme": "dark", "user": json.dumps({"jwt": "abc.def.ghi", "name": "Ann Example"})}
    masker.add_stored([{"name": name, "value": value} for name, value in items.items()])
    assert masker.text("dark abc.def.ghi Ann Example") == f"dark {MASK} Ann Example"


@given(st.text(), st.text(), st.from_regex(r"[A-Z0-9@/ ]{8,20}", fullmatch=True))
def test_a_resumed_run_can_unseal(before, after, secret):
    first, resumed = Masker([], enabled=True), Masker([], enabled=True)
    first.add(secret)
    resumed.add(secret)
    sealed = first.seal(before + secret + after)
    assert secret not in sealed
    assert resumed.unseal(sealed) == before + secret + after
