import pytest

from katanapy.knowledge.endpoints import describe_endpoint
from katanapy.record import Outcome, Record, RequestInfo, ResponseInfo

JSON = {"Content-Type": "application/json; charset=utf-8"}
HTML = {"Content-Type": "text/html"}


def describe(line, sent=None, received=None, **details):
    method, path = line.split()
    request = RequestInfo(
        method=method, endpoint=f"http://api.test{path}", headers=sent or {}, **details
    )
    response = None if received is None else ResponseInfo(status_code=200, headers=received)
    record = Record(
        timestamp="", request=request, response=response, depth=0, outcome=Outcome.FETCHED
    )
    return describe_endpoint(record) or {}


@pytest.mark.parametrize(
    ("line", "sent", "received", "expected"),
    [
        ("POST /api/ws", {"SOAPAction": '""'}, None, "soap"),
        ("GET /ws", None, {"content-type": "application/soap+xml"}, "soap"),
        ("POST /api/GraphQL", JSON, JSON, "graphql"),
        ("GET /graphql-guide", None, HTML, None),
        ("GET /blog/graphql/", None, HTML, None),
        ("GET /api/users", None, JSON, "rest"),
        ("GET /v2/users", None, {"Content-Type": "application/hal+json"}, "rest"),
        ("POST /users", JSON, None, "rest"),
        ("POST /users", {"Content-Type": "application/x-www-form-urlencoded"}, None, "rest"),
        ("GET /data.json", None, JSON, "xhr"),
        ("GET /feed", None, {"Content-Type": "application/xml"}, None),
        ("GET /api/guide", None, HTML, None),
        ("GET /api/users/{id}", None, None, "rest"),
        ("DELETE /users/1", None, None, "rest"),
        ("GET /api/logo.png", None, None, None),
        ("GET /about?next=/api/users", None, None, None),
    ],
)
def test_class(line, sent, received, expected):
    assert describe(line, sent, received).get("class") == expected


@pytest.mark.parametrize(
    ("line", "details", "expected"),
    [
        ("POST /q", {"body": '{"query": "query Me { me { id } }"}'}, "graphql"),
        ("POST /q", {"body": '{"query": "query plans"}'}, "xhr"),
        ("GET /pets/{id}", {"tag": "openapi", "attribute": "operation"}, "rest"),
        ("GET /users/{id}", {"tag": "js", "attribute": "client"}, "xhr"),
        ("GET /go/{id}", {"tag": "js", "attribute": "location"}, None),
        ("GET /api/map", {"tag": "js", "attribute": "sourcemap"}, None),
    ],
)
def test_an_unsent_request_goes_by_how_it_was_found(line, details, expected):
    assert describe(line, **details).get("class") == expected


def test_placeholders_are_parameters():
    assert describe("GET /api/users/{id}?full=1")["params"] == ["id", "full"]


def test_the_whole_description():
    assert describe("POST /api/a?x=1&y&x=2#/top", JSON, parameters=["y", "name"]) == {
        "class": "rest",
        "method": "POST",
        "url": "http://api.test/api/a?x=1&y&x=2",
        "content_type": "application/json",
        "params": ["x", "y", "name"],
    }


@pytest.mark.parametrize(
    ("sent", "received", "expected"),
    [
        ({"Authorization": "Bearer [masked]"}, {}, "bearer"),
        ({"Authorization": "baretoken"}, {}, "api_key"),
        ({"X-API-Key": "[masked]"}, {}, "api_key"),
        ({}, {"WWW-Authenticate": 'Basic realm="a"'}, "basic"),
        ({}, {}, None),
    ],
)
def test_auth(sent, received, expected):
    assert describe("GET /api/a", sent, JSON | received).get("auth") == expected
