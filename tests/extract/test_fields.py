import pytest

from katanapy.errors import UsageError
from katanapy.extract.fields import load_fields
from tests.support.crawls import ROOT
from tests.support.reading import read

FIELDS = r"""
- {name: anywhere, type: regex, regex: ['id=(\d)']}
- {name: in_header, type: regex, part: header, group: 1, regex: ['X-Id: id=(\d)']}
- {name: in_body, type: regex, part: body, group: 2, regex: ['(id)=(\d)']}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_part_and_group_give_exact_values(tmp_path, encoding):
    path = tmp_path / "fields.yaml"
    path.write_text(FIELDS, encoding, newline="\r\n")
    analysis = read("id=2 id=3", headers=[("X-Id", "id=1")], field_config=path)
    assert analysis.custom_fields == {
        "anywhere": ["id=1", "id=2", "id=3"],
        "in_header": ["1"],
        "in_body": ["2", "3"],
    }


def test_built_in_fields():
    body = (
        "a.b+c@mail.example.org. logo@2x.png jquery@3.6.0 (212) 555-0100, +44 20 7946 0958, "
        "tel:+12125550100 1700000000 2027-01-02 192.168.100.200"
    )
    assert read(body).custom_fields == {
        "email": ["a.b+c@mail.example.org"],
        "phone": ["(212) 555-0100", "+44 20 7946 0958", "+12125550100"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- {name: a, regex: ['(']}", "field a: '(' is not a valid RE2 pattern"),
        ("- {name: a, regex: [x], group: 1}", "field a: 'x' has no group 1"),
        ("- {name: a, regex: [x], part: footer}", "footer"),
        ("- {name: url, regex: [x]}", "built-in field"),
        ("- {name: a, regex: [x]}\n- {name: a, regex: [y]}", "used twice"),
        ("- name: a\n regex: b", "line 2: not valid YAML"),
        ("name: a", "expected a list"),
    ],
)
def test_bad_file_is_named_with_the_value(tmp_path, content, message):
    path = tmp_path / "fields.yaml"
    path.write_text(content)
    with pytest.raises(UsageError) as raised:
        load_fields(str(path))
    assert str(path) in str(raised.value)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("cloud", "//my-files.s3.eu-west-1.amazonaws.com/a", {"s3_bucket": ["my-files"]}),
        ("infrastructure", "at 10.1.2.3, not 110.1.2.3", {"private_ip": ["10.1.2.3"]}),
        ("page", "<title> Home </title><!-- TODO: fix -->", {"title": ["Home"], "todo": ["fix"]}),
    ],
)
def test_examples(name, body, expected):
    assert (
        read(body, field_config=ROOT / "field-configs" / f"{name}.yaml").custom_fields == expected
    )
