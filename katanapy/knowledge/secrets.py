"""Keys, tokens and passwords in a body, by Kingfisher's rules. Nothing here uses the network."""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256

import msgspec
from kingfisher_sdk import Finding, Scanner

from katanapy.extract.analyse import Inspector
from katanapy.extract.page import Page
from katanapy.knowledge.results import MOST_SECRETS, SECRETS, Secret
from katanapy.options import Options
from katanapy.scope.masking import MASK

# A shorter one may be a chosen password, which a few letters or a hash would give away.
_UNGUESSABLE_LENGTH = 20
_SHOWN_LETTERS = 4
_LOOK_BACK = 48
_LONGEST_KIND = 50
_NAME_BEFORE = re.compile(rb"""(?<![\w.$-])["']?[A-Za-z_.$-]{2,40}["']? ?[:=] ?["'`]?\Z""")
_AROUND_RULE_NAME = re.compile(r"^betterleaks\.|^veles\.secrets/|\.\d+$")

# The rule set says how sure a match is, not how bad. The first of these to match a rule decides.
_SEVERITIES = {
    "critical": re.compile(
        r"private-key|^aws-access|^gcp-(?:service|application)|^azure-|^vault-|connection-string"
        r"|^(?:1password|age|alibaba|digitalocean)"
    ),
    # Meant to be public, or half of a pair. Google's keys are in every page that embeds a map.
    "low": re.compile(
        r"-id$|pub(?:lic)?-(?:api-)?key|^lob-pub|-test-|client-sdk|^gcp-api-key|^mapbox"
        r"|^posthog-project|^new-relic-browser|^contentful-delivery"
    ),
    "medium": re.compile(r"^jwt"),
}
# Rules for a bare hash or UUID go by a vendor's name nearby, and so match `data-hubspot-form-id`.
_SHAPELESS = re.compile(r"[0-9a-f-]+")
_PUBLIC_NAME = re.compile(r"(?:[-_.]id|Id|(?:site|search|public)[-_]?key)\W+$")


class _SourceMap(msgspec.Struct, rename="camel"):
    sources: list[str | None] = []
    sources_content: list[str | None] = []
    sections: list["_Section"] = []


class _Section(msgspec.Struct):
    map: _SourceMap


def inspector(options: Options) -> Inspector:
    # Now, while the crawl is still starting, since every body needs it.
    _scanner()
    return _inspect


@cache
def _scanner() -> Scanner:
    return Scanner()


def _inspect(page: Page) -> None:
    secrets = find_secrets(page.document.body, page.document.link.url)
    if len(secrets) > MOST_SECRETS:
        page.analysis.problems.append(f"only its first {MOST_SECRETS} secrets were kept")
    if secrets:
        page.analysis.put_extra(SECRETS, secrets[:MOST_SECRETS])


def find_secrets(body: bytes, url: str) -> list[Secret]:
    """Each secret once, where it first stands."""
    found: dict[str, Secret] = {}
    for file, text in [*_original_files(body), ("", body)]:
        findings = _scanner().scan(text)
        findings.sort(key=_order)
        # Where the findings so far end, so that no excerpt reaches back into one.
        clear_from = 0
        for finding in findings:
            # A source map holds each of its files' secrets once more, with JSON's escapes.
            value = finding.secret.replace("\\n", "\n").replace("\\r", "\r").replace("\\/", "/")
            if finding.visible and value not in found:
                found[value] = _describe(finding, text, clear_from, f"{url} {len(found)}", file)
            clear_from = max(clear_from, finding.location["end_offset"])
    return list(found.values())


def _order(finding: Finding) -> tuple[int, int, str]:
    """By place and, among the rules that match one value, the surest first."""
    doubt = ("high", "medium", "low").index(finding.confidence)
    return finding.location["start_offset"], doubt, finding.rule_id


def _original_files(body: bytes) -> Iterator[tuple[str, bytes]]:
    if b'"sourcesContent"' not in body:
        return
    try:
        # A map may begin with a line that stops it from being run as a script.
        outer = msgspec.json.decode(body.removeprefix(b")]}'"), type=_SourceMap)
    except (msgspec.DecodeError, RecursionError):
        return
    for source_map in (outer, *(section.map for section in outer.sections)):
        for name, text in zip(source_map.sources, source_map.sources_content, strict=False):
            if text:
                yield name or "?", text.encode()


def _describe(finding: Finding, text: bytes, clear_from: int, place: str, file: str) -> Secret:
    rule = _AROUND_RULE_NAME.sub("", finding.rule_id)
    start, line = finding.location["start_offset"], finding.location["line"]
    is_unguessable = len(finding.secret) >= _UNGUESSABLE_LENGTH
    identity = finding.secret if is_unguessable else f"{place} {rule}"
    # Only the name that it is given: the rest of its line may hold a secret that no rule knows.
    before = _NAME_BEFORE.search(text, max(start - _LOOK_BACK, clear_from), start)
    name = before[0].decode() if before else ""
    shown = finding.secret[:_SHOWN_LETTERS] if is_unguessable else ""
    # Most of the rules have a whole sentence for a name.
    is_sentence = finding.rule_name.endswith(".") or len(finding.rule_name) > _LONGEST_KIND
    title = rule.replace("-", " ").capitalize() if is_sentence else finding.rule_name
    return Secret(
        id=sha256(identity.encode()).hexdigest()[:16],
        rule=rule,
        kind=title,
        severity=_severity(rule, finding, name),
        line=line,
        excerpt=name + shown + MASK,
        file=file,
    )


def _severity(rule: str, finding: Finding, name: str) -> str:
    is_plain_id = _PUBLIC_NAME.search(name) and _SHAPELESS.fullmatch(finding.secret)
    if finding.confidence == "low" or is_plain_id:
        return "low"
    return next(
        (level for level, rules in _SEVERITIES.items() if rules.search(rule)), finding.confidence
    )
