"""`python -m training.forms train|measure`: the form and field models."""

import json
import sys
from collections.abc import Sequence
from typing import NamedTuple

import lxml.html
from selectolax.lexbor import LexborHTMLParser
from sklearn.model_selection import GroupKFold

from katanapy.knowledge.form_features import FormView
from katanapy.knowledge.forms import predict_form
from katanapy.knowledge.linear import LinearModel
from training.fitting import fit, save
from training.sources import FORMASAURUS, site_of


class LabelledForm(NamedTuple):
    site: str
    view: FormView
    type: str
    fields: dict[str, str]


def _type_names(schema: dict) -> dict[str, str]:
    """From Formasaurus's codes to its own shorter list of types, without the two non-answers."""
    names = {each["short"]: each["full"] for each in schema["types"]}
    codes = names.keys() - {schema["NA_value"], schema["skip_value"]}
    return {code: names[schema["simplify_map"].get(code, code)] for code in codes}


def read_forms() -> list[LabelledForm]:
    config = json.loads((FORMASAURUS / "config.json").read_bytes())
    form_types, field_types = _type_names(config["form_types"]), _type_names(config["field_types"])
    forms, seen = [], set()
    for name, page in json.loads((FORMASAURUS / "index.json").read_bytes()).items():
        # The labels count forms as this parser does.
        parser = lxml.html.HTMLParser(encoding="utf8")
        elements = lxml.html.fromstring((FORMASAURUS / name).read_bytes(), parser=parser)
        labelled = zip(page["forms"], page["visible_html_fields"], strict=True)
        for element, (code, codes) in zip(elements.xpath("//form"), labelled, strict=False):
            markup = lxml.html.tostring(element, encoding="unicode", with_tail=False)
            view = FormView(LexborHTMLParser(markup).css_first("form"))
            site = site_of(page["url"])
            identity = (site, code, *(field.name for field in view.fields))
            if code in form_types and identity not in seen:
                seen.add(identity)
                fields = {key: field_types[c] for key, c in codes.items() if c in field_types}
                forms.append(LabelledForm(site, view, form_types[code], fields))
    return forms


def train(forms: Sequence[LabelledForm]) -> tuple[LinearModel, LinearModel]:
    by_form = [(form.view.form_features(), form.type, form.site) for form in forms]
    by_field = [
        (features, form.fields[field.name], form.site)
        for form in forms
        for field, features in zip(
            form.view.fields, form.view.field_features(form.type), strict=True
        )
        if field.name in form.fields
    ]
    return (
        fit(*zip(*by_form, strict=True), strength=30, least_sites=2, least_weight=0.05),
        fit(*zip(*by_field, strict=True), strength=30, least_sites=2, least_weight=0.1),
    )


def measure(forms: Sequence[LabelledForm], folds: int = 10) -> None:
    right_forms, right_fields = [], []
    for seen, unseen in GroupKFold(folds).split(forms, groups=[form.site for form in forms]):
        models = train([forms[place] for place in seen])
        for form in (forms[place] for place in unseen):
            kind = predict_form(form.view, *models)
            right_forms.append(kind.type == form.type)
            right_fields += [kind.fields.get(name) == label for name, label in form.fields.items()]
    for name, right in (("forms", right_forms), ("fields", right_fields)):
        print(f"{name}: {sum(right)} of {len(right)} right, {sum(right) / len(right):.1%}")


if __name__ == "__main__":
    if sys.argv[1:] == ["train"]:
        for model, name in zip(train(read_forms()), ("form", "field"), strict=True):
            save(model, name)
    else:
        measure(read_forms())
