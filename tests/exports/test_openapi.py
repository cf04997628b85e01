import json

import jsonschema
from hypothesis import given
from hypothesis import strategies as st

from katanapy.formats.exports.schemas import infer, merge
from tests.exports.support import SITE, record, seed, valid_openapi

JSON = "application/json"


def test_parameters_bodies_and_responses_are_inferred(saved, export):
    path = saved(
        seed(),
        record("/users/1?full=true&token=abc", type=JSON, text='{"id":1,"born":"2001-02-03"}'),
        record("/users/2", type=JSON, text='{"id":2,"born":null,"tags":["a"]}'),
        record("/users", method="POST", body='{"name":"a","age":3}', reason="write"),
        record("/login", method="POST", body="user=a&password=hunter2", reason="write"),
        record("/users/{userId}", method="DELETE", reason="unsafe"),
        record("https://api.site.test/health", guess=True, reason="max_crawl_depth_reached"),
        *(record("/dead", 404), record("/app.js"), record("/#/route", reason="client_route")),
        record("/shell", guess=True, duplicate_of=f"{SITE}/"),
        record("https://ads.test/x", reason="out_of_scope"),
    )
    text = export(path, "openapi")
    document = valid_openapi(text)
    assert document["servers"] == [{"url": SITE}, {"url": "https://api.site.test"}]
    paths = document["paths"]
    assert list(paths) == ["/", "/health", "/login", "/users", "/users/{userId}"]
    assert paths["/health"]["get"]["servers"] == [{"url": "https://api.site.test"}]
    assert paths["/health"]["get"]["x-guess"]
    user = paths["/users/{userId}"]
    assert [(p["name"], p["in"], p["schema"]) for p in user["get"]["parameters"]] == [
        ("userId", "path", {"type": "integer", "examples": [1]}),
        ("full", "query", {"type": "boolean", "examples": [True]}),
        ("token", "query", {"type": "string"}),
    ]
    assert user["get"]["responses"]["200"]["content"][JSON]["schema"]["properties"] == {
        "id": {"type": "integer"},
        "born": {"type": ["null", "string"], "format": "date"},
        "tags": {"type": "array", "items": {"type": "string"}},
    }
    assert user["delete"]["x-destructive"]
    assert paths["/users"]["post"]["requestBody"]["content"][JSON]["schema"]["properties"] == {
        "name": {"type": "string"},
        "age": {"type": "integer"},
    }
    assert "password" in json.dumps(paths["/login"])
    assert "hunter2" not in text


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(1.5) | st.sampled_from(["a", "2020-01-01"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab12"), inner),
    max_leaves=8,
)


@given(st.lists(VALUES, min_size=1, max_size=4))
def test_every_sample_fits_the_schema(samples):
    schema = {}
    for sample in samples:
        schema = merge(schema, infer([sample]))
    for sample in samples:
        jsonschema.Draft202012Validator(schema).validate(sample)
