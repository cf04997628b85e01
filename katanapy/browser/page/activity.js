// What the page is still waiting for, and where it tries to go.

// Work with no sure end, such as a worker's, is given this much real time.
const WORKER_PATIENCE = 700;
const LOCAL_PATIENCE = 2000;

const activity = {
  requestsMade: 0,
  // Requests that have no answer yet.
  requests: 0,
  // Work inside the browser: each member is the real time at which it is given up.
  local: new Set(),
  // Addresses that the page went to, or would have.
  destinations: [],
  // A navigation is on its way to the network.
  leaving: false,
  usedDatabase: false,
  // Deferred scripts have yet to run, and a large one compiles for a long time without a sign.
  parsing: document.readyState === "loading",
};

listen(window, "DOMContentLoaded", () => (activity.parsing = false), true);
listen(document, "readystatechange", () => (activity.parsing &&= document.readyState !== "complete"));

function startLocalWork(patience = LOCAL_PATIENCE) {
  const work = { until: native.now() + patience };
  activity.local.add(work);
  return () => activity.local.delete(work);
}

function hasLocalWork() {
  for (const work of activity.local) if (work.until < native.now()) activity.local.delete(work);
  return activity.local.size > 0;
}

function startRequest() {
  activity.requestsMade++;
  activity.requests++;
  return () => activity.requests--;
}

function endOn(target, types, end) {
  let open = true;
  for (const type of types) {
    listen(target, type, () => {
      if (open) end();
      open = false;
    });
  }
}

function endWith(promise, end) {
  try {
    native.then.call(promise, end, end);
  } catch {
    // A polyfill gave something other than a promise.
    end();
  }
}

watchMethod(window, "fetch", (_, __, promise) => endWith(promise, startRequest()));
watchMethod(XMLHttpRequest.prototype, "send", (request) => {
  if (request.readyState !== XMLHttpRequest.DONE) endOn(request, ["loadend"], startRequest());
});

for (const [owner, names] of [
  [Response.prototype, ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]],
  [Blob.prototype, ["text", "arrayBuffer"]],
  [ReadableStreamDefaultReader.prototype, ["read"]],
  [window.SubtleCrypto?.prototype, ["digest", "sign", "decrypt", "encrypt", "importKey"]],
  [window.SubtleCrypto?.prototype, ["deriveBits", "deriveKey", "generateKey", "exportKey"]],
  [window.CacheStorage?.prototype, ["open", "match"]],
  [WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"]],
]) {
  for (const name of names) {
    watchMethod(owner, name, (_, __, promise) => endWith(promise, startLocalWork()));
  }
}

watchMethod(IDBFactory.prototype, "open", (_, __, request) => {
  activity.usedDatabase = true;
  endOn(request, ["success", "error", "blocked"], startLocalWork());
});
watchMethod(IDBDatabase.prototype, "transaction", (_, __, transaction) =>
  endOn(transaction, ["complete", "abort"], startLocalWork()),
);
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  watchMethod(FileReader.prototype, name, (reader) => endOn(reader, ["loadend"], startLocalWork()));
}
watchMethod(Worker.prototype, "postMessage", (worker) =>
  endOn(worker, ["message", "error"], startLocalWork(WORKER_PATIENCE)),
);
for (const name of ["Worker", "SharedWorker", "EventSource"]) {
  window[name] = new Proxy(window[name], {
    construct(...details) {
      const source = Reflect.construct(...details);
      endOn(source.port ?? source, ["message", "error"], startLocalWork(WORKER_PATIENCE));
      return source;
    },
  });
}

// A service worker installs and makes its requests, but under a scope that holds no page: one
// that served pages would hide their traffic.
if (window.ServiceWorkerContainer) {
  const container = ServiceWorkerContainer.prototype;
  const register = container.register;
  let announce;
  const ready = new native.Promise((resolve) => (announce = resolve));
  Object.defineProperty(container, "ready", { get: () => ready });
  container.register = async function (url, options) {
    const end = startLocalWork();
    try {
      const scope = new URL(`unused-${Math.random()}/`, new URL(url, document.baseURI)).href;
      const registration = await register.call(this, url, { ...options, scope });
      const worker = registration.installing;
      const check = () => {
        if (worker && !["activated", "redundant"].includes(worker.state)) return;
        announce(registration);
        end();
      };
      if (worker) listen(worker, "statechange", check);
      check();
      return registration;
    } catch (error) {
      end();
      throw error;
    }
  };
}

function noteDestination(url, how) {
  if (activity.destinations.length < 1000) activity.destinations.push({ url: String(url), how });
}

function withoutHash(url) {
  return url.split("#")[0];
}

// Another page is another visit, so its address is noted and this page stays as it is.
if (window.navigation) {
  listen(navigation, "navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (sameDocument) return noteDestination(url, "route");
    if (window !== top) return;
    const isForm = event.formData || event.sourceElement?.form || event.sourceElement?.elements;
    const isReload = withoutHash(url) === withoutHash(location.href);
    if (handlersOf(navigation).has("navigate")) {
      // The page may turn it into a route of its own.
      noteDestination(url, "navigation");
      startLocalWork(50);
    } else if ((isForm || isReload) && /^http/.test(url)) {
      activity.leaving = true;
    } else {
      noteDestination(url, "navigation");
      event.preventDefault();
    }
  });
}

// A form is sent in a later task, which is when the `navigate` event tells of it.
watchMethod(HTMLFormElement.prototype, "submit", () => void startLocalWork(50));

const realOpen = window.open;
window.open = (url, name, features) => {
  const address = URL.parse(url ?? "", document.baseURI);
  if (url && /^http/.test(address?.protocol)) {
    if (/^_(self|top|parent)$/.test(name)) return realOpen.call(window, url, name);
    noteDestination(address.href, "popup");
    return { closed: false, location: {}, focus() {}, blur() {}, close() {}, postMessage() {} };
  }
  // The page means to write into it, or to send it somewhere later.
  startLocalWork(200);
  return realOpen.call(window, url, name, features);
};

window.alert = window.print = window.close = () => {};
window.confirm = () => false;
window.prompt = () => null;

// What a page sends as it is left is drawn out by an action. Sent when the tab really moves on,
// it would pass for a request of the next page.
function silenceParting() {
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"]) {
    listen(window, type, (event) => event.isTrusted && event.stopImmediatePropagation(), true);
  }
}

silenceParting();
// Writing a document anew removes all its listeners.
watchMethod(Document.prototype, "open", silenceParting);
