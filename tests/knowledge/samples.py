"""Pages and made-up secrets. The secrets are put together here, so none is in the source."""

import base64
import json
import random
import string

from katanapy.extract.analyse import analyse
from katanapy.extract.document import Document
from katanapy.link import Link
from katanapy.options import load_options

LOGIN_FORM = """<form method="post" action="/session"><input type="hidden" name="csrf" value="1">
<label for="u">Username</label><input id="u" name="username">
<label for="p">Password</label><input id="p" name="password" type="password">
<button>Log in</button></form>"""
REGISTRATION_FORM = """<form method="post" action="/users">
First name <input name="first_name"> Last name <input name="last_name">
Email <input name="email" type="email"> Password <input name="pass1" type="password">
Repeat password <input name="pass2" type="password"><button>Create account</button></form>"""
RESET_FORM = """<form method="post" action="/password/reset">Forgot your password?
Email <input name="email"><button>Reset password</button></form>"""
CONTACT_FORM = """<form method="post" action="/contact">Your name <input name="name">
Email <input name="email"> Message <textarea name="message"></textarea>
<button>Send</button></form>"""
SEARCH_FORM = '<form action="/search"><input name="q"><button>Search</button></form>'


def page(title, body=""):
    return f"<!doctype html><title>{title}</title><body>{body}</body>"


def inspect(inspector, body, *, path="/dir/page", status=200, type="text/html", headers=()):
    """The analysis of one response by one inspector."""
    link = Link(f"http://site.test{path}")
    document = Document(link, status, [("Content-Type", type), *headers], body.encode())
    analysis = analyse(document, load_options({}), (), [inspector])
    assert not analysis.problems
    return analysis


def made_up_secrets():
    """By rule: a line of source, and the secret in it."""
    chance = random.Random(8)

    def run(length, alphabet=string.ascii_letters + string.digits):
        return "".join(chance.choices(alphabet, k=length))

    def hexadecimal(length):
        return run(length, "0123456789abcdef")

    def digits(length):
        return run(length, "123456789")

    def encoded(value):
        return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")

    fence = "-----{} RSA PRIVATE" + " KEY-----"
    key_lines = [fence.format("BEGIN"), *(run(64) for _ in range(25)), fence.format("END")]
    values = {
        "github-pat": "ghp_" + run(36),
        "github-oauth": "gho_" + run(36),
        "github-fine-grained-pat": "github_pat_" + run(22) + "_" + run(59),
        "gitlab-pat": "glpat-" + run(20),
        "slack-bot-token": f"xoxb-{digits(12)}-{digits(13)}-{run(24)}",
        "slack-webhook-url": "https://hooks.slack.com/"
        + f"services/T{digits(8)}/B{digits(10)}/{run(24)}",
        "stripe-access-token": "sk_live_" + run(32),
        "gcp-api-key": "AIza" + run(35),
        "sendgrid": f"SG.{run(22)}.{run(43)}",
        "npmjsaccesstoken": "npm_" + run(36),
        "pypi-upload-token": "pypi-" + "AgEIcHlwaS5vcmc" + run(70),
        "shopify-access-token": "shpat_" + hexadecimal(32),
        "digitaloceanapikey": "dop_v1_" + hexadecimal(64),
        "anthropic-api-key": "sk-ant-" + f"api03-{run(93)}AA",
        "openai-api-key": f"sk-{run(20)}T3Blbk" + f"FJ{run(20)}",
        "huggingface-access-token": "hf_" + run(34, string.ascii_letters),
        "databricks-api-token": "dapi" + hexadecimal(32),
        "postmanapikey": f"PMAK-{hexadecimal(24)}-{hexadecimal(34)}",
        "linear-api-key": "lin_api_" + run(40),
        "doppler-api-token": "dp.pt." + run(43),
        "jwt": f"{encoded({'alg': 'HS256', 'typ': 'JWT'})}.{encoded({'sub': run(12)})}.{run(43)}",
        "private-key": "\n".join(key_lines),
    }
    found = {rule: (f"const value = `{value}`;", value) for rule, value in values.items()}
    key_id, key = "AKIA" + run(16, string.ascii_uppercase + "234567"), run(40)
    pair = f'aws = {{accessKeyId: "{key_id}", secretAccessKey: "{key}"}};'
    password = run(22)
    found["aws-access-token"] = (pair, key_id)
    address = "://".join(("postgres", f"shop:{password}@db.internal/shop"))
    found["generic-credential-uri"] = (f'db = "{address}";', password)
    return found
