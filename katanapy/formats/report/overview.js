// The first page: how the crawl went, and where to look next.

const TOP = 6;

function overview() {
  const count = (name) => viewItems(name).length;
  const own = shownRows.filter((row) => row.endpoint);
  const tiles = [["endpoints", "Endpoints"], ["urls", "URLs"], ["forms", "Forms"], ["secrets", "Secrets"], ["errors", "Errors"]];
  const names = groupBy(viewItems("endpoints"), ([endpoint]) => new Set(endpoint.parameters.map(([, name]) => name)));
  const hosts = groupBy(shownRows, (row) => (row.reason === "out_of_scope" ? [row.origin] : []));
  return [
    run.stops && el("p.warning", el("strong", "This crawl stopped early"), ` (${run.stops}), so the site may have more than is shown here.`),
    el(".tiles", tiles.filter(([name]) => name !== "secrets" || count(name)).map(([name, label]) => {
      const tile = el(`a.tile.${name}`, el("strong", number(count(name))), label);
      tile.href = `#${name}`;
      return tile;
    })),
    resultsCard(viewItems("urls")),
    el(".cards",
      card("Worth a look", "", highlights(own)),
      card("Left out, and why", "left-out", ranking(viewItems("left-out"), (reason) => reasonOf(reason)[0])),
      card("Technologies", "technologies", ranking(viewItems("technologies"), technologyName)),
      card("Commonest parameters", "endpoints", ranking(largestFirst(names), (name) => el("span.url", name))),
      card("Page types", "page-types", ranking(viewItems("page-types"), spaced)),
      card("Other hosts that are linked", "left-out", ranking(largestFirst(hosts), (origin) => el("span.url", origin))),
      card("Targets", "", run.targets.length > 1 && paged(run.targets, (target) =>
        el(".line", el("span.grow.url", target.domain), el("span.muted", ending(target))))),
    ),
  ];
}

function ending(target) {
  const how = target.stop_reason === "Empty Queue" ? "Finished" : target.stop_reason;
  return `${how} after ${number(target.crawling_time)} s`;
}

function runLine() {
  const started = new Date(run.started);
  const when = started.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short", timeZone: "UTC" });
  const seeds = run.seeds.slice(0, 3).join(", ") + (run.seeds.length > 3 ? ` and ${number(run.seeds.length - 3)} more` : "");
  return [seeds, started.getTime() && `${when} UTC`, run.targets.length === 1 && ending(run.targets[0])].filter(Boolean).join("  ·  ");
}

function card(title, view, content) {
  if (!content) return null;
  const link = view && Object.assign(el("a", "See all"), { href: `#${view}` });
  return el("section.card", el("header", el("h2", title), link), content);
}

function resultsCard(own) {
  const groups = groupBy(own, (row) => [row.result]);
  const present = [...RESULTS].filter(([result]) => groups.has(result));
  const part = ([result]) => {
    const element = el(`span.${result}`);
    element.style.flexGrow = groups.get(result).length;
    return element;
  };
  const entry = ([result, label]) => button(".link", () => showResult(result),
    el(`span.dot.${result}`), label, el("strong", number(groups.get(result).length)));
  return card("What the site answered", "", own.length && [el(".stack", present.filter(([result]) => result !== "unsent").map(part)), el(".legend", present.map(entry))]);
}

function ranking(groups, label) {
  return groups.length && groups.slice(0, TOP).map(([key, group]) => {
    const bar = el("span");
    bar.style.width = `${(100 * group.length) / groups[0][1].length}%`;
    return el(".rank", el("span.grow", label(key)), el("span.bar", bar), el("span.count", number(group.length)));
  });
}

// One row for each endpoint that a tester would turn to first, the most pressing at the top.
function highlights(own) {
  const kinds = [
    [(row) => row.details.secrets?.length, (row) => row.details.secrets[0].kind],
    [(row) => row.status >= 500, () => "Server error"],
    [(row) => row.details.pageType === "directory_listing", () => "Directory listing"],
    [(row) => row.status === 401 || row.status === 403, () => "Access refused"],
    [(row) => row.reason === "unsafe", () => "Held back"],
    [(row) => row.method !== "GET", () => "Takes input"],
  ];
  const lines = new Map();
  for (const share of [2, TOP]) {
    for (const [applies, note] of kinds) {
      const limit = Math.min(TOP, lines.size + share);
      for (const row of own) {
        if (lines.size >= limit) break;
        if (applies(row) && !lines.has(row.endpoint)) lines.set(row.endpoint, requestLine(row, note(row)));
      }
    }
  }
  return lines.size && el(".compact", [...lines.values()]);
}
