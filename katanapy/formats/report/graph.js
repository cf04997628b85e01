// The state graph of a headless run, with each state beside the one that first led to it.

const MOST_DRAWN = 300;
const NODE = { width: 190, height: 42, column: 330, row: 54, margin: 16 };

const states = new Map(run.states.map(([id, url, title]) => [id, { url, title, out: [], first: null }]));
for (const [from, to, kind, label] of run.actions) {
  if (from !== to) states.get(from).out.push({ from: states.get(from), to: states.get(to), name: `${kind} ${label}`.trim() });
}
const orderedStates = breadthFirst();

function breadthFirst() {
  const order = new Set();
  for (const root of states.values()) {
    const queue = order.has(root) ? [] : [root];
    order.add(root);
    for (const state of queue) {
      for (const action of state.out) {
        if (order.has(action.to)) continue;
        action.to.first = action;
        order.add(action.to);
        queue.push(action.to);
      }
    }
  }
  return [...order];
}

function actionsTo(state) {
  const actions = [];
  for (; state.first; state = state.first.from) actions.push(state.first);
  return actions.reverse();
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map((child) => (child instanceof Node ? child : visible(child))));
  return element;
}

const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function stateGraph(wanted) {
  const drawn = new Set();
  for (const state of wanted) {
    if (drawn.size >= MOST_DRAWN) break;
    for (let step = state; step && !drawn.has(step); step = step.first?.from) drawn.add(step);
  }
  const places = new Map();
  let lines = 0;
  function place(state, column) {
    places.set(state, { x: NODE.margin + column * NODE.column, y: NODE.margin + lines * NODE.row });
    const children = state.out.filter((action) => action.to.first === action && drawn.has(action.to));
    children.forEach((action) => place(action.to, column + 1));
    if (!children.length) lines += 1;
  }
  for (const state of drawn) if (!state.first) place(state, 0);
  const actions = [...drawn].flatMap((state) => state.out.filter((action) => drawn.has(action.to)));
  const width = Math.max(...[...places.values()].map(({ x }) => x)) + NODE.width + 4 * NODE.margin;
  const picture = svg("svg", { width, height: lines * NODE.row + NODE.margin, role: "group", "aria-label": "State graph" },
    ...actions.slice(0, MOST_DRAWN * 5).map((action) => edge(action, places)),
    ...[...places].map(([state, at]) => node(state, at)));
  const isCut = wanted.some((state) => !drawn.has(state));
  return [isCut && el("p.muted", `The first ${drawn.size} are drawn. Search to see others.`), el(".graph", picture)];
}

function edge(action, places) {
  const from = places.get(action.from), to = places.get(action.to);
  const [x1, y1, x2, y2] = [from.x + NODE.width, from.y + NODE.height / 2, to.x, to.y + NODE.height / 2];
  if (action.to.first !== action) {
    return svg("path", { class: "again", d: `M${x1} ${y1}C${x1 + 50} ${y1} ${x2 - 50} ${y2} ${x2} ${y2}` });
  }
  return svg("g", {}, svg("path", { d: `M${x1} ${y1}h14V${y2}H${x2}m-6 -4l6 4l-6 4` }),
    svg("text", { class: "action", x: x1 + 20, y: y2 - 6 }, clipped(action.name, 19)));
}

function node(state, { x, y }) {
  const element = svg("g", { class: "state", transform: `translate(${x} ${y})`, tabindex: 0, role: "button" },
    svg("rect", { width: NODE.width, height: NODE.height, rx: 7 }),
    svg("text", { x: 10, y: 17 }, clipped(state.title || "Untitled", 26)),
    svg("text", { class: "address", x: 10, y: 33 }, clipped(shortUrl(state.url), 26)));
  element.addEventListener("click", () => showState(state));
  element.addEventListener("keyup", (event) => event.key === "Enter" && showState(state));
  return element;
}

function showState(state) {
  const way = actionsTo(state);
  const step = (action) => el("li", button(".link", () => showState(action.to), action.name), el("small", shortUrl(action.to.url)));
  detail.replaceChildren(el(".panel",
    el("header", el("strong.grow", state.title || "Untitled"), button(".plain", () => detail.close(), "Close")),
    el("p.url.address", state.url),
    el("h3", "How it was reached"),
    el("ol.path", el("li", "Open ", el("span.url", shortUrl((way[0]?.from ?? state).url))), way.map(step)),
    state.out.length > 0 && [el("h3", "Actions from here"), el("ul.actions", state.out.map(step))],
  ));
  if (!detail.open) detail.showModal();
}
