"""An obstacle course whose URLs the server makes up on demand, so that only acting finds them.

In a page, `hit()` asks for a fresh token and then requests `/found/<token>`; `link(parent)` puts a
link to it into the page instead.
"""

# ruff: noqa: E501  (each obstacle is a page, kept in one piece)
import secrets

from tests.support.server import Reply, links

HELPERS = """
const $ = (selector) => document.querySelector(selector);
const mint = () => fetch('/mint', {headers: {'X-Case': CASE}}).then((reply) => reply.text())
    .then((token) => ['', 'found', token].join('/'));
const hit = () => mint().then(fetch);
const link = (parent = document.body) =>
    mint().then((href) => add(parent, 'a', {href, textContent: 'next'}));
const add = (parent, tag, details) =>
    parent.appendChild(Object.assign(document.createElement(tag), details));
"""
TALL = "<div style='height:5000px'></div>"


def on(event, markup="<div id=t>target</div>", body="hit()", target="t"):
    return f"{markup}<script>{target}.addEventListener('{event}', (e) => {{ {body} }})</script>"


def script(code, markup=""):
    return f"{markup}<script>{code}</script>"


MOUSE = {
    "click": on("click"),
    "trusted-click": on("click", body="if (e.isTrusted) hit()"),
    "attribute": "<span onclick='hit()'>go</span>",
    "javascript-href": "<a href='javascript:void hit()'>go</a>",
    "double-click": on("dblclick"),
    "context-menu": on("contextmenu"),
    "middle-click": on("auxclick"),
    "shift-click": on("click", body="if (e.shiftKey) hit()"),
    "hover": on("mouseenter", body="link()"),
    "hover-delay": on("mouseover", body="setTimeout(link, 1500)"),
    "mouse-leave": on("mouseleave"),
    "long-press": on("mousedown", body="const id = setTimeout(hit, 1500); t.onmouseup = () => clearTimeout(id)"),
    "slider": on("mousedown", body="onmousemove = (m) => m.buttons && m.clientX > 300 && hit()",
        markup="<div id=t style='width:40px'>o</div>"),
    "wheel": on("wheel"),
    "touch": on("touchend"),
    "drag-and-drop": on("drop", "<p draggable=true ondragstart=\"event.dataTransfer.setData('a', 'b')\">x</p>"
        "<div id=t>zone</div>", "if (e.dataTransfer.getData('a')) hit()"),
    "css-menu": "<style>ul{display:none} nav:hover ul{display:block}</style>"
    "<nav>menu<ul><li onclick='hit()'>item</ul></nav>",
    "covered": on("click", "<button id=t>go</button><div style='position:fixed;inset:0'></div>"),
    "delegated": on("click", "<p>text</p><span class=go>x</span>",
        "if (e.target.closest('.go')) hit()", "document"),
    "delegated-row": on("click", "<ul id=t>" + "".join(f"<li>row {n}" for n in range(8)) + "</ul>",
        "if (e.target === t.children[6]) hit()"),
    "react-props": script("t['__reactProps$x'] = {onClick: hit}; document.addEventListener('click',"
        "((e) => e.target['__reactProps$x']?.onClick()).bind(null))", "<div id=t>go</div>"),
}  # fmt: skip
KEYBOARD = {
    "focus": on("focus", "<input id=t>"),
    "blur": on("blur", "<input id=t>"),
    "typing": on("input", "<input id=t>", "clearTimeout(t.id2); t.id2 = setTimeout(() => t.value.length > 2 && hit(), 400)"),
    "enter": on("keydown", "<input id=t>", "if (e.key === 'Enter' && t.value) hit()"),
    "shortcut": on("keydown", "", "if (e.ctrlKey && e.key === 'k') hit()", "document"),
    "key-code": on("keyup", "", "if (e.keyCode == 27) hit()", "window"),
    "key-sequence": script("const keys = ['ArrowUp', 'ArrowUp', 'b', 'a']; let at = 0;"
        "onkeydown = (e) => { at = e.key === keys[at] ? at + 1 : 0; if (at === 4) hit() }"),
    "select": on("change", "<select id=t><option>a<option>b<option>c</select>", "if (t.value === 'c') hit()"),
    "checkbox": on("change", "<input type=checkbox id=t>", "if (t.checked) hit()"),
    "editable": on("input", "<div id=t contenteditable>x</div>"),
    "file": on("change", "<input type=file id=t>", "if (t.files.length) hit()"),
    "paste": on("paste", "<input id=t>"),
    "gated-button": "<div><input type=email oninput='b.disabled = !this.validity.valid'>"
    "<input type=checkbox id=c required><button id=b disabled onclick='c.checked && hit()'>go</button></div>",
    "scripted-form": on("submit", "<form id=t><input name=mail type=email required><button>go</button></form>",
        "e.preventDefault(); hit()"),
}  # fmt: skip
FLOWS = {
    "nested-menus": script("const open = (n) => n ? add(document.body, 'button', {textContent: 'level ' + n,"
        "onclick: () => open(n - 1)}) : link(); open(4)"),
    "same-next": script("let step = 0; t.onclick = () => { p.textContent = 'step ' + ++step; if (step === 5) hit() }",
        "<p id=p></p><button id=t>Next</button>"),
    "silent-counter": script("let n = 0; t.onclick = () => { if (++n === 3) hit() }", "<button id=t>go</button>"),
    "order": script("let armed; a.onclick = () => armed && hit(); b.onclick = () => armed = true",
        "<button id=a>fire</button><button id=b>arm</button>"),
    "changed-handler": script("const set = (f) => a.onclick = () => f(); set(() => 0); b.onclick = () => set(hit)",
        "<button id=a>go</button><button id=b>switch</button>"),
    "exclusive-branches": script("const page = (...names) => { m.replaceChildren(); names.forEach((name) =>"
        "add(m, 'button', {textContent: name, onclick: () => name === 'b2' ? hit() : name.length < 2 ?"
        "page(name + 1, name + 2) : page()})) }; page('a', 'b')", "<main id=m></main>"),
    "dialog": "<button onclick='d.showModal()'>open</button><dialog id=d><button onclick='hit()'>go</button></dialog>",
    "details": on("toggle", "<details id=t><summary>more</summary></details>"),
    "hash-tab": script("onhashchange = () => location.hash === '#two' && hit()", "<a href='#two'>two</a>"),
    "pushed-route": script("t.onclick = () => mint().then((url) => history.pushState({}, '', url))", "<b id=t>go</b>"),
    "location": on("click", body="mint().then((url) => location.href = url)"),
    "popup": on("click", body="mint().then((url) => open(url))"),
    "blank-popup": on("click", body="const w = open(); mint().then((url) => w.location = url)"),
    "stored-then-reload": script("if (localStorage.on) hit(); t.onclick = () => { localStorage.on = 1; location.reload() }",
        "<button id=t>enable</button>"),
    "transition": "<div id=t style='transition:opacity 20s' onclick='t.style.opacity=0.5' ontransitionend='hit()'>go</div>",
}  # fmt: skip
LATE = {
    "timer": script("setTimeout(link, 8000)"),
    "long-timer": script("setTimeout(link, 300000)"),
    "countdown": script("let left = 20; const id = setInterval(() => --left || (clearInterval(id), link()), 1000)"),
    "toast": script("mint().then((href) => setTimeout(() => { const a = add(document.body, 'a', {href});"
        "setTimeout(() => a.remove(), 500) }, 2000))"),
    "brief-button": script("setTimeout(() => { const b = add(document.body, 'button', {onclick: hit, textContent: 'now'});"
        "setTimeout(() => b.remove(), 3000) }, 3000)"),
    "animation-frames": script("const start = performance.now(); const draw = (now) =>"
        "now - start > 2000 ? link() : requestAnimationFrame(draw); requestAnimationFrame(draw)"),
    "scroll": on("scroll", TALL, "if (scrollY + innerHeight > 4900) link()", "window"),
    "inner-scroll": on("scroll", f"<div id=t style='height:200px;overflow:auto'>{TALL}</div>", "if (t.scrollTop > 4700) link()"),
    "endless-scroll": script("let pages = 0; new IntersectionObserver(([seen]) => { if (!seen.isIntersecting) return;"
        "add(m, 'div', {style: 'height:2000px'}); if (++pages === 4) link(m) }).observe(t)",
        f"<main id=m>{TALL}</main><p id=t>end</p>"),
    "resize": on("resize", "", target="window"),
    "phone-only": script("matchMedia('(max-width: 500px)').onchange = (e) => e.matches && link()"),
    "leaving": on("pagehide", "", target="window"),
    "slow-answer": script("fetch('/slow').then(() => link())"),
    "module": "<script type=module>import('/module.js').then((m) => m.go(link))</script>",
    "indexed-db": script("indexedDB.open('x').onsuccess = () => link()"),
}  # fmt: skip
PLACES = {
    "open-shadow": script("add(t.attachShadow({mode: 'open'}), 'button', {onclick: hit, textContent: 'go'})", "<p id=t></p>"),
    "closed-shadow": script("link(add(t.attachShadow({mode: 'closed'}), 'div').attachShadow({mode: 'closed'}))", "<div id=t></div>"),
    "closed-shadow-click": script("add(t.attachShadow({mode: 'closed'}), 'b', {onclick: hit, textContent: 'go'})", "<p id=t></p>"),
    "declared-shadow": "<div><template shadowrootmode=closed><button onclick='hit()'>go</button></template></div>",
    "srcdoc": "<iframe srcdoc=\"<button onclick='event.isTrusted && parent.go()'>go</button>\"></iframe><script>go = hit</script>",
    "sandboxed-frame": "<iframe sandbox=allow-scripts srcdoc=\"<button onclick='parent.postMessage(1, `*`)'>go</button>\">"
    "</iframe><script>onmessage = hit</script>",
    "written-frame": script("link(add(document.body, 'iframe').contentDocument.body)", "<p>x</p>"),
    "worker": script("new Worker('/worker.js').postMessage(CASE)"),
    "shared-worker": script("new SharedWorker('/shared.js').port.postMessage(CASE)"),
    "service-worker": script("navigator.serviceWorker.register('/service.js')"),
    "event-source": script("new EventSource('/events').onmessage = () => link()"),
    "beacon": on("click", body="mint().then((url) => navigator.sendBeacon(url, 'x'))"),
    "image": on("click", body="mint().then((url) => new Image().src = url)"),
    "xhr": on("click", body="mint().then((url) => { const x = new XMLHttpRequest(); x.open('PUT', url); x.send() })"),
}  # fmt: skip
CASES = MOUSE | KEYBOARD | FLOWS | LATE | PLACES

_IN_WORKER = """const go = (name) => fetch('/mint', {headers: {'X-Case': name}})
    .then((reply) => reply.text()).then((token) => fetch(['', 'found', token].join('/')));"""


def javascript(code):
    return Reply(code, type="text/javascript")


class Course:
    def __init__(self, cases=CASES):
        self.minted = {}
        self.routes = {
            "/": links(*(f"/case/{name}" for name in cases)),
            "/mint": self._mint,
            "/helpers.js": javascript(HELPERS),
            "/slow": Reply("{}", type="application/json", delay=2.5),
            "/module.js": javascript("export const go = (then) => then()"),
            "/worker.js": javascript(_IN_WORKER + "onmessage = (e) => go(e.data)"),
            "/shared.js": javascript(
                _IN_WORKER + "onconnect = (c) => c.ports[0].onmessage = (e) => go(e.data)"
            ),
            "/service.js": javascript(
                _IN_WORKER + "oninstall = (e) => e.waitUntil(go('service-worker'))"
            ),
            "/events": Reply("data: hello\n\n", type="text/event-stream"),
        }
        for name, markup in cases.items():
            head = f"<script>const CASE = '{name}'</script><script src=/helpers.js></script>"
            self.routes[f"/case/{name}"] = f"<!doctype html>{head}<body>{markup}"

    def _mint(self, request):
        token = secrets.token_hex(6)
        self.minted[token] = request.headers.get("X-Case")
        return Reply(token, type="application/octet-stream")

    def solved(self, urls):
        return {self.minted.get(url.rpartition("/found/")[2]) for url in urls} - {None}
