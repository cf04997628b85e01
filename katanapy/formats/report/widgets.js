// The pieces that views are made of. Text reaches the page only as text nodes, through `el`.

const PAGE_SIZE = 100;
// Controls, and the marks that would reorder what is shown around them.
const INVISIBLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

// `el("td.number", 5)`. Children that are false, null or undefined are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(child));
  }
  return element;
}

function visible(value) {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return text.replace(INVISIBLE, encodeURIComponent);
}

function button(selector, action, ...children) {
  const element = el(`button${selector}`, children);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");

function fileSize(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function methodLabel(method) {
  const kind = ["GET", "HEAD", "OPTIONS"].includes(method) ? "read" : method === "POST" ? "write" : "destroy";
  return el(`span.method.${kind}`, method);
}

function resultName(row) {
  if (row.status) return String(row.status);
  return row.result === "failed" ? spaced(row.reason) || "failed" : reasonOf(row.reason)[0].toLowerCase();
}

const reasonOf = (reason) => REASONS.get(reason) ?? [spaced(reason), ""];
const resultBadge = (row) => el(`span.badge.${row.result}`, resultName(row));

function resultBadges(group) {
  const answered = group.filter((row) => row.status);
  const kinds = [...groupBy(answered.length ? answered : group, (row) => [resultName(row)])];
  return kinds.sort((a, b) => compareText(a[0], b[0])).map(([, [row]]) => resultBadge(row));
}

function chips(names, most = 10) {
  const hidden = names.length - most;
  return el("span.chips", names.slice(0, most).map((name) => el("span.chip", name)),
    hidden > 0 && el("span.muted", `+${hidden}`));
}

function template(path) {
  return path.split(/(\{[^{}]*\})/).map((part, place) => (place % 2 ? el("var", part) : part));
}

// Only a page of the items is ever built, which keeps a long list as quick as a short one.
function paged(items, render, container = el(".list")) {
  let shown = 0;
  const more = button(".more", () => extend(PAGE_SIZE * 5));
  function extend(count) {
    more.remove();
    container.append(...items.slice(shown, (shown += count)).map(render));
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown < items.length) container.append(more);
  }
  extend(PAGE_SIZE);
  return container;
}

// A line that builds its content when it is first opened.
function expander(line, content, open = false) {
  const element = el("details", el("summary.line", line));
  const fill = () => element.children.length === 1 && element.append(content());
  element.addEventListener("toggle", fill);
  if (open) {
    element.open = true;
    fill();
  }
  return element;
}

function requestLine(row, note = row.title) {
  return button(".line", () => showDetail(row), methodLabel(row.method),
    el("span.grow.url", shortUrl(row.url)), el("span.note", note), el("span.results", resultBadge(row)));
}

const requestList = (group) => paged(group, (row) => requestLine(row, row.details.error ?? shortUrl(row.details.family ?? row.title)));

function groupLine(label, group, ...notes) {
  const line = [el("span.grow", label), notes, el("span.count", counted(group.length, "URL"))];
  return expander(line, () => requestList(group));
}
