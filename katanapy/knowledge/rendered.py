"""Adding what a browser drew to what was learned from the response itself."""

from katanapy.extract.document import Analysis
from katanapy.knowledge.results import (
    MODEL,
    MOST_FORMS,
    MOST_SECRETS,
    PAGE,
    SECRETS,
    TECHNOLOGIES,
    PageKind,
    Secret,
)


def merge_rendered(analysis: Analysis, rendered: Analysis) -> None:
    """Call it with each state of a page, the one that it loads in first."""
    kind, drawn = analysis.extra(PAGE, PageKind), rendered.extra(PAGE, PageKind)
    if kind and drawn:
        # A signature may have gone by the status or a header, which a rendering lacks.
        if kind.source == MODEL and not kind.rendered:
            kind.type, kind.confidence, kind.source = drawn.type, drawn.confidence, drawn.source
        kind.rendered = True
        for form in drawn.forms:
            if form not in kind.forms and len(kind.forms) < MOST_FORMS:
                kind.forms.append(form)
        analysis.put_extra(PAGE, kind)
    if secrets := rendered.extra(SECRETS, list[Secret]):
        earlier = analysis.extra(SECRETS, list[Secret]) or []
        ids = {secret.id for secret in earlier}
        new = [secret for secret in secrets if secret.id not in ids]
        analysis.put_extra(SECRETS, (earlier + new)[:MOST_SECRETS])
    if names := rendered.extra(TECHNOLOGIES, list[str]):
        both = {*names, *(analysis.extra(TECHNOLOGIES, list[str]) or ())}
        with_version = {name.rpartition(":")[0] for name in both}
        analysis.put_extra(TECHNOLOGIES, sorted(both - with_version))
