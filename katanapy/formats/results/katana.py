"""Katana's own records, brought to the shape of ours."""

from collections.abc import Iterator
from urllib.parse import urlencode

from katanapy.formats.results.stored import StoredForm, StoredRecord, StoredRequest
from katanapy.forms.submission import URL_ENCODED
from katanapy.record import Outcome, Reason

_SKIPS = {reason.text: reason for reason in (Reason.OUT_OF_SCOPE, Reason.MAX_CRAWL_DEPTH)}


def from_katana(record: StoredRecord) -> Iterator[StoredRecord]:
    """The record, then one for each form and XHR that Katana lists only inside it."""
    response = record.response
    if reason := _SKIPS.get(record.error):
        record.outcome, record.reason = Outcome.SKIPPED, reason
    else:
        record.outcome = Outcome.FAILED if record.error else Outcome.FETCHED
    record.from_katana = True
    if response is None:
        yield record
        return
    if "content_type" in response.headers:
        # As it spelled every name until June 2024.
        response.headers = {name.replace("_", "-"): text for name, text in response.headers.items()}
    yield record
    page = record.request.endpoint
    for request in response.xhr_requests:
        request.tag = request.tag or "xhr"
        yield _listed(request, record, "")
    for form in response.forms:
        yield _listed(_form_request(form, page), record, Reason.WRITE)


def _listed(request: StoredRequest, page: StoredRecord, reason: str) -> StoredRecord:
    request.source = page.request.endpoint
    return StoredRecord(
        request, page.timestamp, outcome=Outcome.SKIPPED, reason=reason, from_katana=True
    )


def _form_request(form: StoredForm, page: str) -> StoredRequest:
    request = StoredRequest(endpoint=form.action or page, method=form.method.upper(), tag="form")
    request.attribute, request.parameters = "action", form.parameters
    fields = urlencode(dict.fromkeys(form.parameters, ""))
    if request.method == "GET":
        request.endpoint = request.endpoint.partition("?")[0] + (fields and f"?{fields}")
    else:
        request.body, request.headers = fields, {"Content-Type": URL_ENCODED}
    return request
