import json

import pytest

from tests.browser.course import javascript
from tests.support.reading import read
from tests.support.server import Reply, links

KEY = "CAP-0123456789abcdef"
CALLBACK = "<script>function done(token) { fetch(['', 'in', token].join('/')) }</script>"


def widget(name, source):
    holder = f"<div class={name} data-sitekey=K data-callback=done></div>"
    return f'<script src="{source}"></script>{holder}'


def scored(source, api):
    ask = f"{api}.execute('K', {{action: 'go'}}).then(done)"
    return f'<script src="{source}?render=K"></script><button onclick="{ask}">go</button>'


# The providers' scripts are named by path alone, so that nothing outside is contacted.
PAGES = {
    "recaptcha_v2": widget("g-recaptcha", "/recaptcha/api.js"),
    "recaptcha_v2_enterprise": widget("g-recaptcha", "/recaptcha/enterprise.js"),
    "recaptcha_v3": scored("/recaptcha/api.js", "grecaptcha"),
    "recaptcha_v3_enterprise": scored("/recaptcha/enterprise.js", "grecaptcha.enterprise"),
    "turnstile": widget("cf-turnstile", "/turnstile/v0/api.js"),
    "hcaptcha": widget("h-captcha", "/1/api.js"),
}
TASKS = {
    "recaptcha_v2": "ReCaptchaV2TaskProxyLess",
    "recaptcha_v2_enterprise": "ReCaptchaV2EnterpriseTaskProxyLess",
    "recaptcha_v3": "ReCaptchaV3TaskProxyLess",
    "recaptcha_v3_enterprise": "ReCaptchaV3EnterpriseTaskProxyLess",
    "turnstile": "AntiTurnstileTaskProxyLess",
    "hcaptcha": "HCaptchaTaskProxyLess",
}


def reply(code=200, **fields):
    return Reply(json.dumps({"errorId": 0, **fields}), code, type="application/json")


@pytest.fixture
def provider(serve):
    """A stand-in for CapSolver. The page's name decides how its task goes."""
    polled = set()

    def create(request):
        body = json.loads(request.body)
        if body["clientKey"] != KEY:
            return reply(401, errorId=1, errorCode="ERROR_KEY_DENIED_ACCESS")
        return reply(taskId=body["task"]["websiteURL"].rpartition("/")[2])

    def result(request):
        name = json.loads(request.body)["taskId"]
        if name == "garbled":
            return Reply("<h1>Bad gateway", 502)
        if name == "unsolvable":
            return reply(400, errorId=1, errorCode="ERROR_CAPTCHA_UNSOLVABLE")
        if name == "slow" or name not in polled:
            polled.add(name)
            return reply(status="processing")
        field = "token" if name == "turnstile" else "gRecaptchaResponse"
        return reply(status="ready", solution={field: f"token-{name}"})

    return serve({"/createTask": create, "/getTaskResult": result})


def site_of(serve, pages):
    routes = {f"/{name}": CALLBACK + page for name, page in pages.items()}
    return serve(routes | {"/": links(*routes), "*": javascript("")})


def solving(provider, key=KEY):
    names = ("provider", "key", "url")
    values = ("capsolver", key, provider.url)
    return {f"captcha_solver_{name}": value for name, value in zip(names, values, strict=True)}


def tasks(provider):
    return [json.loads(r.body)["task"] for r in provider.received if r.path == "/createTask"]


def test_each_kind_is_reported_without_a_browser(serve, crawl):
    site = site_of(serve, PAGES | {"article": "<p>About captcha and turnstile farms</p>"})
    done = crawl(site)
    for kind in PAGES:
        assert done.record(f"{site.url}/{kind}")["response"]["captchas"] == [kind]
    assert "captchas" not in done.record(f"{site.url}/article")["response"]


def test_each_kind_is_solved_with_the_users_key(serve, explore, provider):
    site = site_of(serve, PAGES)
    done = explore(site, **solving(provider))
    assert {
        task["websiteURL"].rpartition("/")[2]: task["type"] for task in tasks(provider)
    } == TASKS
    assert {task["websiteKey"] for task in tasks(provider)} == {"K"}
    assert {f"/in/token-{kind}" for kind in PAGES} <= set(site.paths)
    assert not [p for p in done.folder.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


def test_errors_and_time_outs_are_warnings(serve, explore, provider):
    site = site_of(serve, dict.fromkeys(("garbled", "unsolvable", "slow"), PAGES["hcaptcha"]))
    done = explore(site, **solving(provider), captcha_solver_timeout=4)
    assert done.status == 0
    for cause in ("no usable answer", "ERROR_CAPTCHA_UNSOLVABLE", "no solution in 4 s"):
        assert cause in done.stderr


@pytest.mark.parametrize(
    ("key", "options", "most"),
    [(KEY, {"captcha_solver_limit": 1}, 1), ("wrong-key", {}, 1), (KEY, {"no_scope": True}, 0)],
)
def test_no_more_is_paid_for_than_allowed(serve, explore, provider, key, options, most):
    site = site_of(serve, dict.fromkeys("ab", PAGES["turnstile"]))
    explore(site, **solving(provider, key), tabs=1, **options)
    assert len(tasks(provider)) == most


def test_a_captcha_that_a_script_adds_is_reported(serve, explore):
    code = "<p id=p></p><script>p.className = 'h-' + 'CAPTCHA'.toLowerCase();"
    code += "p.dataset.sitekey = 'K'</script>"
    site = serve({"/": code})
    assert not read(code).captchas
    assert explore(site).record(f"{site.url}/")["response"]["captchas"] == ["hcaptcha"]
