// The site tree. A folder's rows are divided among its children only when it is opened.

// Folders share the room of their parent, and those that are left with any start open.
const OPEN_LINES = 40;
const FEW = 15;

function siteTree(shown) {
  const sites = [...groupBy(shown, (row) => [row.origin])];
  const room = OPEN_LINES / sites.length;
  return paged(sites, ([origin, group]) => folder(origin, group, origin.length + 1, room), el(".list.tree"));
}

// `start` is where the children's names begin in each URL.
function folder(name, group, start, room) {
  const children = [...groupBy(group, (row) => [nameAt(row.url, start)])];
  if (children.length === 1 && children[0][0].endsWith("/") && name.endsWith("/")) {
    return folder(name + children[0][0], group, start + children[0][0].length, room);
  }
  if (children.length === 1 && !children[0][0] && name.endsWith("/")) return page(name, group, start - name.length);
  const line = [el("span.grow.url", name), el("span.count", number(group.length))];
  return expander(line, () => branches(children, start, room), room >= 1 && (children.length <= FEW || room === OPEN_LINES));
}

function branches(children, start, room) {
  const collator = new Intl.Collator("en", { numeric: children.length < 5000 });
  children.sort(children.length < 5000 ? (a, b) => collator.compare(a[0], b[0]) : (a, b) => compareText(a[0], b[0]));
  return paged(children, ([name, group]) => {
    if (group.length === 1) return leaf(group[0], start);
    if (!name.endsWith("/")) return page(name, group, start);
    return folder(name, group, start + name.length, room / children.length ** 1.5);
  });
}

// One path, with several queries or methods.
function page(name, group, start) {
  const line = [
    el("span.grow.url", name || "/"), el("span.note", group[0].title),
    el("span.results", resultBadges(group)), el("span.count", number(group.length)),
  ];
  return expander(line, () => paged(group, (row) => leaf(row, start)));
}

function leaf(row, start) {
  return button(".line.leaf", () => showDetail(row),
    el("span.grow.url", row.method !== "GET" && methodLabel(row.method), row.url.slice(start) || "/"),
    el("span.note", row.title), el("span.results", resultBadge(row)), el("span.count"));
}

// A folder's name keeps its slash. A query is no part of a name.
function nameAt(url, start) {
  const pattern = /[^/?]*\/?/y;
  pattern.lastIndex = start;
  return pattern.exec(url)?.[0] ?? "";
}
