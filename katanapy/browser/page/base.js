// The files of this folder run as one function, in every frame, before the page's own scripts.

const native = {
  setTimeout: window.setTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
  addEventListener: EventTarget.prototype.addEventListener,
  toString: Function.prototype.toString,
  // Pages replace these, as Zone.js and Prototype do.
  Promise,
  then: Promise.prototype.then,
  stringify: JSON.stringify,
  parse: JSON.parse,
  MutationObserver,
};

function listen(target, type, listener, options) {
  native.addEventListener.call(target, type, listener, options);
}

// Calls `after(receiver, args, result)` whenever the method is called. Its answer, if it gives
// one, replaces the result.
function watchMethod(owner, name, after) {
  if (typeof owner?.[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply(method, receiver, args) {
      const result = Reflect.apply(method, receiver, args);
      return after(receiver, args, result) ?? result;
    },
  });
}

function digest(text) {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
    high = Math.imul(high ^ low, 0x85ebca6b) ^ (high >>> 15);
  }
  return (low >>> 0).toString(36) + (high >>> 0).toString(36);
}

function remembered(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

const sources = new WeakMap();

function sourceOf(callback) {
  if (typeof callback !== "function") return String(callback);
  return remembered(sources, callback, () => native.toString.call(callback).slice(0, 4000));
}

const tasks = new MessageChannel();
const afterTask = [];
tasks.port1.onmessage = () => afterTask.shift()();
const postTask = tasks.port2.postMessage.bind(tasks.port2);

function nextTask() {
  return new native.Promise((resolve) => {
    afterTask.push(resolve);
    postTask(0);
  });
}

function realPause(milliseconds) {
  return new native.Promise((resolve) => native.setTimeout(resolve, milliseconds));
}

// Scroll events and intersection observers are served when a frame is drawn.
async function nextFrame() {
  await new native.Promise((resolve) => {
    native.requestAnimationFrame(resolve);
    // A frame that is out of sight is never drawn.
    native.setTimeout(resolve, window === top ? 500 : 30);
  });
  await nextTask();
}
