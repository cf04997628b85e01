// The event handlers that each element really has, however they were attached.

const added = new WeakMap();
const hasHandlerProperty = new WeakSet();
const HANDLER_PROPERTIES = Object.getOwnPropertyNames(HTMLElement.prototype).filter((name) =>
  name.startsWith("on"),
);
const NO_HANDLERS = new Map();

watchMethod(EventTarget.prototype, "addEventListener", (target, [type, listener, options]) => {
  if (!listener) return;
  target ??= window;
  const types = remembered(added, target, () => new Map());
  const listeners = remembered(types, String(type), () => new Set());
  listeners.add(listener);
  dom.version++;
  const forget = () => listeners.delete(listener);
  if (options?.once) listen(target, type, forget, { once: true });
  if (options?.signal) listen(options.signal, "abort", forget);
});

watchMethod(EventTarget.prototype, "removeEventListener", (target, [type, listener]) => {
  added.get(target ?? window)?.get(String(type))?.delete(listener);
});

for (const owner of [HTMLElement.prototype, SVGElement.prototype]) {
  for (const name of HANDLER_PROPERTIES) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (!property?.set) continue;
    Object.defineProperty(owner, name, {
      ...property,
      set(handler) {
        hasHandlerProperty.add(this);
        dom.version++;
        property.set.call(this, handler);
      },
    });
  }
}

// From event type to `{ callback, selector, rerendered }`. A selector is jQuery's, for delegation;
// `rerendered` marks the callbacks that a framework makes anew each time that it draws.
function handlersOf(target) {
  let found = NO_HANDLERS;
  const add = (type, callback, details) => {
    // Vue keeps the real handler in `value`, and Svelte puts it first in an array.
    callback = callback?.handleEvent ?? callback?.value ?? callback;
    if (Array.isArray(callback)) callback = callback[0];
    if (typeof callback !== "function" || /^[^{]*\{\s*\}$/.test(sourceOf(callback))) return;
    if (found === NO_HANDLERS) found = new Map();
    remembered(found, type, () => []).push({ callback, ...details });
  };
  const isElement = target instanceof Element;
  const ownKeys = target === window ? [] : Reflect.ownKeys(target);
  const jQueryEvents = eventsOfJQuery(target, ownKeys);
  // React listens for everything at its root, and keeps the handlers on the elements.
  if (!ownKeys.some((key) => String(key).startsWith("_reactListening")) || !isElement) {
    for (const [type, listeners] of added.get(target) ?? []) {
      for (const listener of listeners) {
        const isJQuery = jQueryEvents && /\.event\.dispatch\b/.test(sourceOf(listener));
        if (!isJQuery) add(type, listener);
      }
    }
  }
  for (const [type, handlers] of Object.entries(jQueryEvents ?? {})) {
    for (const { handler, selector } of handlers) add(type, handler, { selector });
  }
  for (const name of handlerPropertiesOf(target, isElement)) add(name.slice(2), target[name]);
  for (const key of ownKeys) {
    for (const [type, callback] of frameworkHandlers(target, key)) {
      add(type, callback, { rerendered: true });
    }
  }
  return found;
}

function handlerPropertiesOf(target, isElement) {
  if (target === window) {
    const own = [...WINDOW_EVENTS, "hashchange", "popstate"].map((type) => `on${type}`);
    return new Set([...HANDLER_PROPERTIES, ...own]);
  }
  if (!isElement || hasHandlerProperty.has(target)) return HANDLER_PROPERTIES;
  if (!target.hasAttributes()) return [];
  return target.getAttributeNames().filter((name) => name.startsWith("on"));
}

function eventsOfJQuery(target, ownKeys) {
  if (!added.has(target)) return null;
  const key = ownKeys.find((name) => String(name).startsWith("jQuery") && target[name]?.events);
  return key ? target[key].events : window.jQuery?._data?.(target, "events");
}

function frameworkHandlers(target, key) {
  // Svelte.
  if (typeof key === "symbol") {
    return key.description === "events" ? Object.entries(target[key] ?? {}) : [];
  }
  if (/^__react(Props|EventHandlers)\$/.test(key)) {
    return Object.entries(target[key] ?? {})
      .filter(([name]) => /^on[A-Z]/.test(name))
      .map(([name, callback]) => [
        name.slice(2).replace(/Capture$/, "").replace("Double", "dbl").toLowerCase(),
        callback,
      ]);
  }
  // Solid's `$$click` and Svelte's `__click`.
  const type = /^(?:\$\$|__)([a-z]+)$/.exec(key)?.[1];
  return type && HANDLER_PROPERTIES.includes(`on${type}`) ? [[type, target[key]]] : [];
}

// A handler's code, with that of the global functions which it calls: `onclick="go()"` says
// little by itself.
function codeOf(callback, depth = 2) {
  let code = sourceOf(callback);
  if (depth) {
    for (const name of calledNames(code)) {
      const called = Object.getOwnPropertyDescriptor(window, name)?.value;
      if (typeof called === "function" && !BUILT_IN_GLOBALS.has(name) && called !== callback) {
        code += codeOf(called, depth - 1).slice(0, 4000);
      }
    }
  }
  return code;
}

const BUILT_IN_GLOBALS = new Set(Object.getOwnPropertyNames(window));

function calledNames(code) {
  const names = code.match(/(?<![.\w$])[A-Za-z_$][\w$]*(?=\s*\()/g) ?? [];
  return [...new Set(names)].filter((name) => !KEYWORDS.has(name)).slice(0, 12);
}

const KEYWORDS = new Set(["function", "if", "for", "while", "switch", "catch", "return", "async"]);

// The inline scripts that define this code. Two pages' handlers may read alike and yet use
// different values from the script around them.
function surroundingScripts(code) {
  const names = calledNames(code).filter((name) => !BUILT_IN_GLOBALS.has(name));
  const defines = (text) =>
    text.includes(code.slice(0, 200)) ||
    names.some((name) => text.includes(`function ${name}(`) || text.includes(` ${name} =`));
  return [...document.querySelectorAll("script:not([src])")]
    .map((script) => script.textContent)
    .filter(defines)
    .join("\n");
}

function stringsIn(code) {
  const literals = code.match(/"[^"\n]{1,80}"|'[^'\n]{1,80}'|`[^`\n]{1,80}`/g) ?? [];
  return [...new Set(literals.map((literal) => literal.slice(1, -1)))].slice(0, 60);
}
