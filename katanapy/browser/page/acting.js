// The gestures that are made from inside the page: those that no real mouse or key is needed for,
// and all those on elements which a mouse cannot reach.

const MOST_SCROLL_STEPS = 12;

function send(target, Kind, type, details) {
  const bubbles = !/(enter|leave)$|^(focus|blur)$/.test(type) || type === "dragenter";
  const init = { bubbles, cancelable: true, composed: true, view: window, ...details };
  return target.dispatchEvent(new Kind(type, init));
}

function sendMouse(element, types, details) {
  for (const type of types.split(" ")) {
    const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
    send(element, Kind, type, { pointerType: "mouse", isPrimary: true, ...details });
  }
}

// Where a real mouse would hit it, if anywhere.
function pointOf(element) {
  if (element.localName === "html") return { x: innerWidth - 30, y: innerHeight - 30 };
  if (!isVisible(element)) return null;
  element.scrollIntoViewIfNeeded?.(true);
  const box = element.getClientRects()[0];
  if (!box) return null;
  const middle = (start, end, limit) => (Math.max(start, 0) + Math.min(end, limit)) / 2;
  const x = middle(box.left, box.right, innerWidth);
  const y = middle(box.top, box.bottom, innerHeight);
  const hit = element.getRootNode().elementFromPoint(x, y);
  // Another control inside this one, such as a row's delete button, must not take the click.
  for (let node = hit; node instanceof Element && node !== element; node = parentOf(node)) {
    if (node.matches(PRESSABLE) || handlersOf(node).has("click")) return null;
  }
  return hit && isWithin(hit, element) ? { x, y } : null;
}

function scrollerOf(element) {
  return element.matches("html, body") ? (document.scrollingElement ?? element) : element;
}

const OVER = "pointerover pointerenter mouseover mouseenter pointermove mousemove";
const PRESS = "pointerdown mousedown pointerup mouseup";

const PERFORMERS = {
  click(element, modifier) {
    const name = { Control: "ctrlKey", Shift: "shiftKey", Alt: "altKey", Meta: "metaKey" }[modifier];
    sendMouse(element, `${PRESS} click`, { [name]: true, detail: 1 });
  },
  dblclick: (element) => sendMouse(element, `${PRESS} click ${PRESS} click dblclick`),
  rightclick: (element) => sendMouse(element, `${PRESS} contextmenu`, { button: 2 }),
  middleclick: (element) => sendMouse(element, `${PRESS} auxclick`, { button: 1 }),
  hover: (element) => sendMouse(element, OVER),
  unhover: (element) => sendMouse(element, `${OVER} pointerout pointerleave mouseout mouseleave`),
  hold: (element) => sendMouse(element, "pointerdown mousedown"),
  slide(element) {
    sendMouse(element, "pointerdown mousedown");
    sendMouse(element, "pointermove mousemove pointerup mouseup", { clientX: innerWidth });
  },
  focus(element) {
    element.blur?.();
    element.focus?.();
    if (element.getRootNode().activeElement === element) return;
    for (const type of ["focus", "focusin"]) send(element, FocusEvent, type);
  },
  blur(element) {
    element.focus?.();
    if (element.getRootNode().activeElement === element) return element.blur();
    for (const type of ["blur", "focusout"]) send(element, FocusEvent, type);
  },
  key(element, keys) {
    for (const chord of keys.split(" ")) {
      const key = chord.split("+").pop();
      const details = { key, ctrlKey: /Control/.test(chord), shiftKey: /Shift/.test(chord) };
      for (const type of ["keydown", "keypress", "keyup"]) send(element, KeyboardEvent, type, details);
    }
  },
  // Its value is in by now.
  type: (element) => PERFORMERS.key(element, "a"),
  select: fill,
  submit: (form) => HTMLFormElement.prototype.requestSubmit.call(form),
  reveal: (element) => element.scrollIntoView({ block: "center", behavior: "instant" }),
  async scroll(element) {
    const scroller = scrollerOf(element);
    const stride = Math.max(scroller.clientHeight, scroller.scrollHeight / MOST_SCROLL_STEPS / 4);
    // Screen by screen, since a virtual list holds only the rows in view.
    for (let step = 0; step < MOST_SCROLL_STEPS; step++) {
      const [top, left] = [scroller.scrollTop, scroller.scrollLeft];
      scroller.scrollBy({ top: stride, left: scroller.clientWidth, behavior: "instant" });
      if (scroller.scrollTop === top && scroller.scrollLeft === left) {
        // It is at its end, or all in view in this window but perhaps not in a smaller one.
        if (!step) send(element.matches("html") ? document : element, Event, "scroll");
        return;
      }
      await nextFrame();
    }
    return "more";
  },
  wheel: (element) => void send(element, WheelEvent, "wheel", { deltaY: 600 }),
  touch(element) {
    for (const path of [[300, 300], [300, 20], [20, 300]]) {
      const at = (x) => [new Touch({ identifier: 1, target: element, clientX: x, screenX: x })];
      const [from, to] = path.map((x) => ({ touches: at(x), changedTouches: at(x) }));
      send(element, TouchEvent, "touchstart", from);
      if (path[0] !== path[1]) send(element, TouchEvent, "touchmove", to);
      send(element, TouchEvent, "touchend", { ...to, touches: [] });
    }
  },
  drag(element) {
    const dataTransfer = new DataTransfer();
    for (const type of ["dragstart", "drag", "dragend"]) {
      send(element, DragEvent, type, { dataTransfer });
    }
  },
  drop(zone) {
    const dragged = [...zone.getRootNode().querySelectorAll("[draggable=true]")].slice(0, 5);
    for (const source of dragged.length ? dragged : [null]) {
      const dataTransfer = source ? new DataTransfer() : transferWithFile("katanapy.txt");
      if (source) send(source, DragEvent, "dragstart", { dataTransfer });
      for (const type of ["dragenter", "dragover", "drop"]) {
        send(zone, DragEvent, type, { dataTransfer });
      }
      if (source) send(source, DragEvent, "dragend", { dataTransfer });
    }
  },
  toggle(element) {
    if (element.popover) element.togglePopover();
    else element.open = !element.open;
  },
  event(element, type) {
    if (type === "visibilitychange") {
      for (const [name, value] of [["hidden", true], ["visibilityState", "hidden"]]) {
        Object.defineProperty(document, name, { value, configurable: true });
      }
      send(document, Event, type);
      delete document.hidden;
      delete document.visibilityState;
    }
    if (/^(copy|cut|paste)$/.test(type)) {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "katanapy");
      send(element, ClipboardEvent, type, { clipboardData });
    } else send(element, Event, type, { bubbles: true });
  },
};
