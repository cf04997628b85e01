import json

import msgspec
import pytest

from katanapy.knowledge.secrets import find_secrets
from tests.knowledge.samples import made_up_secrets

SECRETS = made_up_secrets()
TOKEN = SECRETS["github-pat"][1]


def find(text, url="http://site.test/app.js"):
    return find_secrets(text.encode(), url)


@pytest.mark.parametrize("rule", SECRETS)
def test_a_made_up_secret_is_found_once_and_masked(rule):
    line, value = SECRETS[rule]
    (secret,) = find(f"// one\n// two\n{line}\n{line}\n")
    assert (secret.rule, secret.line) == (rule, 3)
    assert secret.excerpt.endswith("[masked]")
    assert value[4:10] not in msgspec.json.encode(secret).decode()


def test_severity_follows_what_the_secret_opens():
    rules = ("private-key", "github-pat", "jwt", "gcp-api-key")
    severities = [find(SECRETS[rule][0])[0].severity for rule in rules]
    assert severities == ["critical", "high", "medium", "low"]


def test_a_bare_id_beside_a_vendors_name_is_of_low_severity():
    value = "-".join(("5261f3ab", "7c1d", "4e92", "b0a8", "96d4e7c3f015"))
    assert find(f'<p data-hubspot-form-id="{value}">')[0].severity == "low"
    assert find(f'hubspot_key = "{value}"')[0].severity == "high"


def test_an_excerpt_shows_the_name_and_nothing_else_of_the_line():
    (secret,) = find(f'pin="swordfish",token="{TOKEN}",other="hunter2"')
    assert secret.excerpt == 'token="ghp_[masked]'


def test_an_excerpt_never_shows_the_secret_before_it():
    letters = SECRETS["huggingface-access-token"][1]
    found = find(f'{{"{letters}": "{TOKEN}"}}')
    assert len(found) == 2
    assert all(letters[4:] not in secret.excerpt for secret in found)


def test_a_short_password_shows_in_neither_excerpt_nor_id():
    first, second = (
        find("://".join(("mysql", f"shop:{password}@db.internal/shop")))[0]
        for password in ("Tr0ub4dor", "c0rrectH9")
    )
    assert first.excerpt == "shop:[masked]"
    assert first.id == second.id


def test_one_secret_has_one_id_everywhere():
    assert find(TOKEN)[0].id == find(f"a = '{TOKEN}'", "http://site.test/b.js")[0].id


@pytest.mark.parametrize("rule", ["aws-access-token", "private-key", "github-pat"])
@pytest.mark.parametrize("indexed", [False, True])
def test_a_source_map_gives_the_original_file_and_line(rule, indexed):
    source_map = {
        "sources": ["none.ts", "src/keys.ts"],
        "sourcesContent": [None, f"// keys\n{SECRETS[rule][0]}"],
    }
    (secret,) = find(json.dumps({"sections": [{"map": source_map}]} if indexed else source_map))
    assert (secret.rule, secret.file, secret.line) == (rule, "src/keys.ts", 2)


def test_a_source_map_that_was_cut_is_read_as_text():
    (secret,) = find(f'{{"sourcesContent": ["a = \'{TOKEN}\';')
    assert (secret.rule, secret.file) == ("github-pat", "")


def test_a_page_cannot_switch_the_search_off():
    assert find(f"token = '{TOKEN}' // gitleaks:allow betterleaks:allow kingfisher:ignore")


def test_placeholders_and_hashes_are_no_secrets():
    assert not find(f"token = 'ghp_{'x' * 36}'; commit = '{'3fa9c1d07b' * 4}'; password = ''")
