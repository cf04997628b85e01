// The data that rows.py and page.py wrote, as objects.

function readData(name) {
  const element = document.getElementById(name);
  element.remove();
  return JSON.parse(element.textContent);
}

// The classes of result, in display order: a name for the style, and one for people.
const RESULTS = new Map([
  ["ok", "Success"],
  ["moved", "Redirect"],
  ["refused", "Client error"],
  ["broken", "Server error"],
  ["failed", "No answer"],
  ["unsent", "Not requested"],
]);

// What each reason means, and the option that would have let the request through.
const REASONS = new Map(Object.entries({
  out_of_scope: ["Out of scope", "Linked, and never contacted.", "-field-scope"],
  private_address: ["Private address", "A public site led to an internal address.", "-allow-private-addresses"],
  unsafe: ["Destructive", "Would log out, or delete or change data.", "-allow-destructive"],
  write: ["Form or write", "Recorded in full, and not sent.", "-aff, for forms"],
  template: ["Template", "Has placeholders, so it is no URL as it stands."],
  max_crawl_depth_reached: ["Too deep", "Too many links away from a seed.", "-depth"],
  max_path_depth_reached: ["Path too long", "Has too many path segments.", "-max-path-depth"],
  extension: ["File type", "Media, an archive, a document or a filtered extension.", "-ndef"],
  robots: ["robots.txt", "Disallowed, and the crawl was told to obey."],
  websocket: ["WebSocket", "Listed, and not opened."],
  client_route: ["Client route", "Exists only in the browser.", "-headless"],
  url_too_long: ["URL too long", "Longer than servers accept."],
  trap: ["Repetitive", "One of a family of URLs that had stopped showing anything new.", "-trap-control=false"],
  similar: ["Similar", "Like URLs or pages that were already crawled."],
  page_limit: ["Page limit", "The limit on pages was reached first.", "-max-domain-pages"],
  middleware: ["Middleware", "Refused by a middleware of the user's."],
  stopped: ["Crawl stopped", "Still queued when the crawl ended.", "-resume"],
  "": ["Listed", "Seen in a page, with no response recorded."],
}));

const [run] = readData("run");
const texts = [];
const rows = [];
const endpoints = readData("endpoints").map(([origin, template, method, operation, parameters]) => ({
  origin, template, method, operation, parameters,
}));

class Row {
  constructor([url, method, status, outcome, reason, depth, source, via, endpoint, title, size, headers, technologies, details]) {
    this.url = texts[url];
    this.method = texts[method];
    this.status = status;
    this.reason = texts[reason];
    this.depth = depth;
    this.source = texts[source];
    this.via = texts[via];
    this.endpoint = endpoints[endpoint];
    this.title = texts[title];
    this.size = size;
    this.headerNumbers = headers;
    this.technologyLines = texts[technologies];
    this.details = details;
    this.origin = this.endpoint?.origin ?? this.url.split("/", 3).join("/");
    this.result = status ? statusClass(status) : texts[outcome] === "failed" ? "failed" : "unsent";
    this.searchText = null;
  }

  get headers() {
    return this.headerNumbers.map((number) => texts[number]);
  }

  get technologies() {
    return this.technologyLines ? this.technologyLines.split("\n") : [];
  }

  get isError() {
    return (this.status >= 400 && !this.details.wrongGuess) || this.result === "failed";
  }

  mentions(word) {
    const { parameters = [], pageType, secrets = [], fields = {} } = this.details;
    this.searchText ??= [
      this.url, this.title, this.status || this.reason, this.technologyLines, pageType,
      this.endpoint?.template, this.endpoint?.operation, ...parameters,
      ...secrets.map((secret) => secret.kind), ...Object.values(fields).flat(),
    ].join("\n").toLowerCase();
    return this.searchText.includes(word);
  }
}

function statusClass(status) {
  return status < 300 ? "ok" : status < 400 ? "moved" : status < 500 ? "refused" : "broken";
}

for (const item of readData("records")) {
  if (typeof item === "string") texts.push(item);
  else rows.push(new Row(item));
}

let pagesByUrl = null;

function pageAt(url) {
  pagesByUrl ??= groupBy(rows, (row) => [row.url]);
  const found = pagesByUrl.get(url);
  return found && (found.find((row) => row.status) ?? found[0]);
}

// From a seed to the row. A page that the results lack is given as its URL.
function linkPath(row) {
  const steps = new Set([row]);
  while (row?.source) {
    const parent = pageAt(row.source);
    if (steps.has(parent)) break;
    steps.add(parent ?? row.source);
    row = parent;
  }
  return [...steps].reverse();
}

// An item goes under each of the keys that it has.
function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

function largestFirst(groups) {
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

function compareText(a, b) {
  return a < b ? -1 : a > b ? 1 : 0;
}

const ownOrigins = new Set(endpoints.map((endpoint) => endpoint.origin));

// With one site in the report, its name on every line would only be in the way.
function shortUrl(url) {
  const [only] = ownOrigins;
  return ownOrigins.size === 1 && url.startsWith(`${only}/`) ? url.slice(only.length) : url;
}
