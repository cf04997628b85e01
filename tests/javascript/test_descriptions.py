import json

import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.reading import read

PET = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "friend": {"$ref": "#/components/schemas/Pet"}},
}
OPENAPI = {
    "openapi": "3.0.3",
    "servers": [{"url": "/{version}", "variables": {"version": {"default": "v2"}}}],
    "components": {"schemas": {"Pet": PET}},
    "paths": {
        "/pets": {
            "get": {
                "parameters": [
                    {"in": "query", "name": "n", "required": True, "schema": {"type": "integer"}}
                ]
            },
            "post": {
                "requestBody": {
                    "content": {
                        "application/json": {"schema": {"$ref": "#/components/schemas/Pet"}}
                    }
                }
            },
        },
        "/pets/{id}": {"delete": {}},
    },
}


def operations(body, type="application/json"):
    links = read(body, type).links
    return {f"{link.method} {link.url.removeprefix('http://site.test')}": link for link in links}


def test_openapi_3_as_json_and_yaml():
    for found in (operations(json.dumps(OPENAPI)), operations(yaml.dump(OPENAPI), "text/plain")):
        assert found.keys() == {"GET /v2/pets?n=1", "POST /v2/pets", "DELETE /v2/pets/{id}"}
        assert json.loads(found["POST /v2/pets"].body) == {"name": "string", "friend": None}
        assert found["DELETE /v2/pets/{id}"].template
        assert not any(link.control for link in found.values())


def test_openapi_2():
    login = {"post": {"parameters": [{"in": "formData", "name": "user", "type": "string"}]}}
    document = {"swagger": "2.0", "host": "api.test", "basePath": "/b", "paths": {"/in": login}}
    assert operations(json.dumps(document))["POST http://api.test/b/in"].body == "user=string"


def test_wsdl():
    found = operations(
        """<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" targetNamespace="urn:t"
        xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/">
        <message name="In"><part name="symbol"/></message>
        <portType name="P"><operation name="Quote"><input message="t:In"/></operation></portType>
        <binding name="B"><operation name="Quote"><soap:operation soapAction="urn:q"/></operation>
        </binding><service><port binding="t:B"><soap:address location="/soap"/></port></service>
        </definitions>""",
        "text/xml",
    )
    link = found["POST /soap"]
    assert (link.operation, link.parameters) == ("Quote", ["symbol"])
    assert link.headers["SOAPAction"] == '"urn:q"'
    assert '<m:Quote xmlns:m="urn:t"><m:symbol>?</m:symbol></m:Quote>' in link.body


def test_openid_configuration():
    document = {
        "issuer": "x",
        "token_endpoint": "/t",
        "jwks_uri": "/k",
        "end_session_endpoint": "/e",
    }
    found = operations(json.dumps(document))
    assert {name: link.unsafe for name, link in found.items()} == {
        "POST /t": False,
        "GET /k": False,
        "GET /e": True,
    }


_WORDS = st.sampled_from(
    ("$ref", "#/paths", "schema", "parameters", "in", "body", "type", "allOf", "servers", "url")
)
_JUNK = st.recursive(
    st.none() | st.integers(0, 9) | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
)


@given(_JUNK, _JUNK)
def test_a_malformed_operation_costs_no_other(parameters, body):
    bad = {"parameters": parameters, "requestBody": {"content": {"a/json": {"schema": body}}}}
    document = {"openapi": "3.1.0", "paths": {"/bad": {"post": bad}, "/ok": {"get": {}}}}
    assert "GET /ok" in operations(json.dumps(document))
