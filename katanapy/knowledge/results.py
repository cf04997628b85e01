"""What the inspectors leave in an analysis. Importing this loads no model."""

from msgspec import Struct

# Keys of `Analysis.extras`.
PAGE, SECRETS, TECHNOLOGIES = "page", "secrets", "technologies"

PAGE_TYPES = (
    "login",
    "registration",
    "search",
    "checkout",
    "contact",
    "password_reset",
    "landing",
    "product",
    "blog",
    "settings",
    "soft_404",
    "error",
    "captcha",
    "parked",
    "coming_soon",
    "admin",
    "directory_listing",
    "default_page",
    "waf_block",
    "other",
)
MODEL, SIGNATURE = "model", "signature"
# For one response.
MOST_FORMS, MOST_SECRETS = 100, 200


class FormKind(Struct, frozen=True, omit_defaults=True):
    type: str
    # The type of each visible control, by its name.
    fields: dict[str, str] = {}


class PageKind(Struct, array_like=True):
    type: str
    confidence: float
    source: str
    forms: list[FormKind] = []
    # Equal for two pages that say the same apart from their own address; 0 if they say too little.
    wording: int = 0
    # Whether a browser's first view of the page has been taken into account.
    rendered: bool = False


class Secret(Struct, omit_defaults=True):
    """Holds no whole secret: it is saved with the crawl's state."""

    id: str
    rule: str
    kind: str
    severity: str
    line: int
    excerpt: str
    # Inside a source map: the original file, whose lines `line` counts.
    file: str = ""
