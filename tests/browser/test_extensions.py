import json

from tests.browser.course import script

EXAMPLES = "tests.browser.examples"


def test_a_site_adapter_a_value_provider_and_a_sink(serve, explore, tmp_path, monkeypatch):
    monkeypatch.setenv("TITLES", str(tmp_path / "titles"))
    code = """const ask = (name) => fetch(['', name].join('/')); unlock = () => m.innerHTML =
        `<input name=coupon id=c><button onclick=ask(c.value)>Apply</button>
        <button onclick=ask(this.textContent[0])>Export everything</button>`"""
    site = serve({"/": script(code, "<title>Shop</title><main id=m></main>")})
    done = explore(
        site,
        site_adapter=f"{EXAMPLES}:Shop",
        value_provider=f"{EXAMPLES}:Coupons",
        diagnostics_sink=f"{EXAMPLES}:Titles",
        enable_diagnostics=True,
    )
    assert "/SPRING" in site.paths and "/E" not in site.paths
    assert json.loads((tmp_path / "titles").read_text()) == ["Shop"]
    (state,) = [path for path in (done.folder / "diagnostics").iterdir() if path.is_dir()]
    assert (state / "screenshot.png").read_bytes().startswith(b"\x89PNG")
    assert "Apply" in (state / "stripped-dom.txt").read_text()
    assert '[label="click Apply"]' in (done.folder / "diagnostics/crawl-graph.dot").read_text()


def test_fingerprint_strategies_decide_what_is_a_new_state(serve, explore):
    paint = "const x = c.getContext('2d'); x.fillStyle = 'red'; x.fillRect(0, 0, 900, 600)"
    canvas = f'<h1>a</h1><canvas id=c width=900 height=600 onclick="{paint}"></canvas>'
    text = "<h1>a</h1><p id=p></p><b onclick=\"p.innerText = 'many new words here by far'\">go</b>"

    def states(page, strategy):
        done = explore(serve({"/": page}), fingerprint_strategy=strategy)
        return done.summary["browser"]["states"]

    assert (states(canvas, "dom"), states(canvas, "screenshot")) == (1, 2)
    assert states(text, f"{EXAMPLES}:ByHeading") == 1


def test_a_bad_extension_is_refused_before_the_first_request(serve, explore):
    site = serve()
    done = explore(site, site_adapter=f"{EXAMPLES}:Coupons")
    assert done.status == 2 and "site_adapter" in done.stderr
    assert not site.received
