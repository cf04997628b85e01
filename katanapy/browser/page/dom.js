// The document with its shadow roots, and what has changed in it.

const MOST_BYGONE_CHARACTERS = 500_000;
const CARRIES_URL = "[href], [src], [action], [data-href], [data-url]";

const dom = {
  changed: true,
  // Counts changes, to the listeners as well.
  version: 0,
  shadowRoots: new WeakMap(),
  // Markup that came and went between two looks, as a toast's or a virtual list's does.
  bygone: "",
  unseen: new Set(),
  // What intersection observers wait to see.
  awaited: new WeakSet(),
  asksWidth: false,
};

function noteChanges(records) {
  if (!records.length) return;
  dom.changed = true;
  dom.version++;
  for (const record of records) {
    if (record.oldValue && /^(href|src|action)$/.test(record.attributeName)) {
      const copy = inertDocument.createElement(record.target.localName.replace(/.*-.*/, "a"));
      copy.setAttribute(record.attributeName, record.oldValue);
      keepBygone(copy);
    }
    for (const node of record.addedNodes) {
      if (node.nodeType !== Node.ELEMENT_NODE) continue;
      dom.unseen.add(node);
      if (node.localName === "script") awaitScript(node);
    }
    for (const node of record.removedNodes) {
      if (node.nodeType !== Node.ELEMENT_NODE) continue;
      const wasUnseen = dom.unseen.delete(node) || dom.unseen.size > 0;
      if (wasUnseen && (node.matches(CARRIES_URL) || node.querySelector(CARRIES_URL))) {
        keepBygone(node);
      }
    }
  }
}

function keepBygone(element) {
  if (dom.bygone.length < MOST_BYGONE_CHARACTERS) dom.bygone += element.outerHTML;
}

function awaitScript(script) {
  const runs = /^(|module|.*javascript)$/.test(script.type) && !script.noModule;
  // Those of the markup itself hold back the `load` event.
  if (script.src && runs && document.readyState !== "loading") {
    endOn(script, ["load", "error"], startLocalWork());
  }
}

const inertDocument = document.implementation.createHTMLDocument("");
const changes = new native.MutationObserver(noteChanges);

function observe(root) {
  changes.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeOldValue: true,
  });
}

function adoptShadowRoot(root) {
  if (dom.shadowRoots.has(root.host)) return;
  dom.shadowRoots.set(root.host, root);
  dom.changed = true;
  observe(root);
}

observe(document);
watchMethod(Element.prototype, "attachShadow", (_, __, root) => adoptShadowRoot(root));
watchMethod(IntersectionObserver.prototype, "observe", (_, [target]) => {
  dom.awaited.add(target);
});
watchMethod(IntersectionObserver.prototype, "unobserve", (_, [target]) => {
  dom.awaited.delete(target);
});
watchMethod(window, "matchMedia", (_, [query]) => {
  dom.asksWidth ||= /width/.test(query);
});

function parentOf(node) {
  return node.parentNode ?? node.host ?? (node === document ? window : null);
}

function isWithin(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return Boolean(node);
}

// Every element, and the roots that hold them.
function walk() {
  const [elements, roots] = [[], [document]];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      elements.push(element);
      if (element.shadowRoot) adoptShadowRoot(element.shadowRoot);
      if (dom.shadowRoots.has(element)) roots.push(dom.shadowRoots.get(element));
    }
  }
  return { elements, roots };
}

// The markup if it has changed, with the content of shadow roots after it.
function takeMarkup(roots) {
  noteChanges(changes.takeRecords());
  if (!dom.changed) return { html: null, bygone: "" };
  const parts = roots.map((root) => (root.documentElement?.outerHTML ?? root.innerHTML) || "");
  const bygone = dom.bygone;
  Object.assign(dom, { changed: false, bygone: "", unseen: new Set() });
  return { html: parts.join("\n"), bygone: bygone };
}

// What it says and how much there is of it, but not how it looks: that changes with every ripple.
function wordingOf({ roots, elements }) {
  const hidden = elements.filter((element) => element.hidden || element.style?.display === "none");
  const places = hidden.map((element) => element.localName + element.id);
  const texts = roots.map((root) => (root.body ?? root).textContent);
  return [document.documentElement?.scrollHeight, texts, places].join();
}

function finishAnimations() {
  let finished = false;
  for (const animation of document.getAnimations()) {
    const timing = animation.effect?.getComputedTiming();
    if (animation.playState === "running" && timing?.endTime < Infinity && animation.playbackRate) {
      animation.finish();
      finished = true;
    }
  }
  return finished;
}

function isVisible(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return (box.width > 0 && box.height > 0) || element.firstElementChild !== null;
}
