// The sections. Each picks its items from the rows that pass the filters, and draws them.

const SEVERITIES = ["critical", "high", "medium", "low", "info"];
const technologyName = (name) => name.replace(":", " ");
const grouped = (keysOf) => (shown) => largestFirst(groupBy(shown, keysOf));
const total = (groups) => groups.reduce((sum, [, group]) => sum + group.length, 0);

const VIEWS = new Map(Object.entries({
  overview: { title: "Overview", about: runLine(), draw: overview },
  tree: {
    title: "Site tree",
    about: "Every URL in scope, by host and folder.",
    items: (shown) => shown.filter((row) => row.endpoint),
    count: () => null,
    draw: siteTree,
  },
  endpoints: {
    title: "Endpoints",
    about: "Requests grouped by method and path template, with their parameters. Scripts, styles and media are under URLs.",
    items: (shown) => [...groupBy(shown, (row) => (row.endpoint && !row.details.asset ? [row.endpoint] : []))],
    draw: (items) => paged(items.sort(([a], [b]) =>
      compareText(a.origin, b.origin) || compareText(a.template, b.template) || compareText(a.method, b.method)), endpointLine),
  },
  urls: {
    title: "URLs",
    about: "Every request that was sent or is in scope, in the order of the crawl. Choose one to see the links that led to it.",
    items: (shown) => shown.filter((row) => row.endpoint || row.result !== "unsent"),
    draw: requestList,
  },
  forms: {
    title: "Forms",
    about: "One line for each action, with the fields of all the forms that send to it.",
    items: grouped((row) => (row.via.startsWith("form") ? [`${row.method} ${formAction(row)}`] : [])),
    draw: (items) => paged(items, ([, group]) => formLine(group)),
  },
  secrets: {
    title: "Secrets",
    about: "Text that looks like a key or a password. None was tried against its provider.",
    absent: "None is recorded. A crawl looks for secrets when given -kb-secrets.",
    items: (shown) => [...groupBy(shown.flatMap((row) => (row.details.secrets ?? []).map((secret) => [secret, row])),
      ([secret]) => [secret.id ?? secret]).values()].sort((a, b) => severityRank(a[0][0]) - severityRank(b[0][0])),
    draw: (items) => paged(items, secretLine),
  },
  technologies: {
    title: "Technologies",
    about: "Recognised from headers, markup and script names.",
    absent: "None is recorded. A crawl recognises technologies when given -td.",
    items: grouped((row) => row.technologies),
    draw: (items) => paged(items, ([name, group]) => groupLine(technologyName(name), group)),
  },
  "page-types": {
    title: "Page types",
    about: "What each page seems to be for, as a classifier judged it.",
    absent: "None is recorded. A crawl classifies pages when given -kb.",
    items: grouped((row) => (row.details.pageType && !row.details.wrongGuess ? [row.details.pageType] : [])),
    draw: (items) => paged(items, ([name, group]) => groupLine(spaced(name), group)),
  },
  fields: {
    title: "Extracted fields",
    about: "Email addresses, and what the crawl's own patterns matched.",
    optional: true,
    items: grouped((row) => Object.entries(row.details.fields ?? {}).flatMap(([name, values]) => values.map((value) => `${name}: ${value}`))),
    draw: (items) => paged(items, ([text, group]) => groupLine(el("span.url", text), group)),
  },
  states: {
    title: "State graph",
    about: "What the browser saw, and the action that first led to each state. Dotted lines are other ways there.",
    optional: true,
    items: () => orderedStates.filter((state) => passesSearch((word) => `${state.url} ${state.title} ${state.first?.name ?? ""}`.toLowerCase().includes(word))),
    draw: stateGraph,
  },
  errors: {
    title: "Errors",
    about: "Error statuses, and requests that got no answer. The crawler's own wrong guesses are not counted.",
    items: (shown) => shown.filter((row) => row.isError),
    draw: (items) => paged(grouped((row) => [resultName(row)])(items), ([, group]) =>
      groupLine([resultBadge(group[0]), " ", RESULTS.get(group[0].result)], group)),
  },
  "left-out": {
    title: "Left out",
    about: "What the crawl found and did not request, and the option that would include it.",
    items: grouped((row) => (row.result === "unsent" ? [row.reason] : [])),
    count: total,
    draw: (items) => paged(items, ([reason, group]) => {
      const [name, meaning, option] = reasonOf(reason);
      return groupLine([el("strong", name), " ", el("span.muted", meaning)], group, option && el("span.chip", option));
    }),
  },
}));

function endpointLine([endpoint, group]) {
  const names = [...new Set(endpoint.parameters.map(([, name]) => name))];
  const placed = (place) => endpoint.parameters.filter((pair) => pair[0] === place).map(([, name]) => name);
  const listed = (label, all) => [label, all.length && chips(all, 500)];
  const line = [
    methodLabel(endpoint.method),
    el("span.grow", el("span.url", template(shortUrl(endpoint.origin + endpoint.template))),
      endpoint.operation && el("span.muted", " ", endpoint.operation), names.length > 0 && chips(names, 8)),
    group.every((row) => row.details.guess && !row.status) && el("span.note", "weak guess"),
    el("span.results", resultBadges(group)),
    el("span.count", counted(group.length, "URL")),
  ];
  return expander(line, () => el("", factList([listed("In the query", placed("query")), listed("In the body", placed("body"))]), requestList(group)));
}

function formAction(row) {
  return row.endpoint ? row.origin + row.endpoint.template : row.url.split("?")[0];
}

function formLine(group) {
  const [row] = group;
  const names = [...new Set(group.flatMap((each) => each.details.parameters ?? []))];
  const kind = pageAt(row.source)?.details.forms?.find(({ fields }) => {
    const classified = Object.keys(fields ?? {});
    return classified.length && classified.every((name) => names.includes(name));
  })?.type;
  const line = [
    methodLabel(row.method),
    el("span.grow", el("span.url", template(shortUrl(formAction(row)))), chips(names, 12)),
    el("span.note", kind),
    el("span.results", resultBadges(group)),
    el("span.count", counted(group.length, "URL")),
  ];
  return expander(line, () => paged(group, (each) => requestLine(each, `on ${shortUrl(each.source)}`)));
}

const severityRank = ({ severity }) => (SEVERITIES.includes(severity) ? SEVERITIES.indexOf(severity) : SEVERITIES.length);

function secretLine(sightings) {
  const [[secret, first]] = sightings;
  const tone = ["broken", "broken", "refused"][severityRank(secret)] ?? "unsent";
  const place = ({ file, line }) => [file, line && `line ${line}`].filter(Boolean).join(", ");
  const line = [
    el("span.severity", el(`span.badge.${tone}`, secret.severity ?? "unrated")),
    el("span.grow", el("strong", secret.kind ?? secret.rule), " ", el("span.muted.url", shortUrl(first.url)),
      secret.excerpt && el("span.chips", el("span.chip", secret.excerpt))),
    el("span.count", counted(sightings.length, "place")),
  ];
  return expander(line, () => paged(sightings, ([each, row]) => requestLine(row, place(each))));
}
