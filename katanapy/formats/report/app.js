// The filters, the navigation and the first drawing.

const byId = (id) => document.getElementById(id);
const filters = { search: byId("search"), host: byId("host"), method: byId("method"), result: byId("result") };
const pickedItems = new Map();
let shownRows = rows;
let searchWords = [];

function viewItems(name) {
  if (!pickedItems.has(name)) pickedItems.set(name, VIEWS.get(name).items?.(shownRows));
  return pickedItems.get(name);
}

function passesSearch(mentions) {
  return searchWords.every((word) => (word.length > 1 && word[0] === "-" ? !mentions(word.slice(1)) : mentions(word)));
}

function applyFilters() {
  const [host, method, result] = [filters.host.value, filters.method.value, filters.result.value];
  searchWords = filters.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  shownRows = rows.filter((row) => (!host || row.origin === host) && (!method || row.method === method)
    && (!result || row.result === result) && passesSearch((word) => row.mentions(word)));
  pickedItems.clear();
  draw();
}

function showResult(result) {
  filters.result.value = result;
  location.hash = "urls";
  applyFilters();
}

function draw() {
  const current = links.has(location.hash.slice(1)) ? location.hash.slice(1) : "overview";
  for (const [name, link] of links) {
    const items = viewItems(name);
    const count = items && (VIEWS.get(name).count ?? (() => items.length))(items);
    // A zero would claim a search that the crawl may not have made.
    link.lastChild.textContent = count || (count === 0 && !VIEWS.get(name).absent) ? number(count) : "";
    link.ariaCurrent = name === current ? "page" : null;
  }
  const view = VIEWS.get(current), items = viewItems(current);
  const isFiltered = Object.values(filters).some((filter) => filter.value);
  const nothing = isFiltered ? "Nothing matches the search and filters." : view.absent ?? "None.";
  byId("view").replaceChildren(el("section", el("h1", view.title), el("p.about", view.about),
    items?.length === 0 ? el("p.empty", nothing) : view.draw(items)));
}

function fillChoices(select, choices) {
  for (const [value, label] of choices) select.append(new Option(visible(label), value));
  select.hidden = choices.length < 2;
}

const links = new Map();
for (const [name, view] of VIEWS) {
  if (view.optional && !viewItems(name).length) continue;
  links.set(name, Object.assign(el("a", el("span", view.title), el("span.count")), { href: `#${name}` }));
}
byId("nav").append(...links.values());

const siteName = (run.seeds[0] ?? "").replace(/^\w+:\/\//, "") + (run.seeds.length > 1 ? ` +${number(run.seeds.length - 1)}` : "");
document.title = `${siteName} · Crawl report`;
byId("site").textContent = siteName;
byId("version").textContent = `katanapy ${run.version}`;
fillChoices(filters.host, [...ownOrigins].sort().map((origin) => [origin, origin]));
fillChoices(filters.method, [...new Set(rows.map((row) => row.method))].sort().map((method) => [method, method]));
fillChoices(filters.result, [...RESULTS]);

// Typing in a large report is not held up by a search for each letter.
let pendingSearch;
byId("filters").addEventListener("input", () => {
  clearTimeout(pendingSearch);
  pendingSearch = setTimeout(applyFilters, rows.length > 5000 ? 150 : 0);
});
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
addEventListener("hashchange", () => {
  draw();
  scrollTo(0, 0);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filters.search) return;
  event.preventDefault();
  filters.search.focus();
});
draw();
