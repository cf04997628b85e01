// The panel that shows one request, and the links that led to it.

const detail = document.getElementById("detail");
detail.addEventListener("click", (event) => event.target === detail && detail.close());

function showDetail(row) {
  const { details } = row;
  const [reason, meaning] = reasonOf(row.reason);
  const facts = [
    ["Title", row.title],
    ["Not requested", row.result === "unsent" && `${reason}. ${meaning}`],
    ["Cause", details.error],
    ["Family", details.family && el("span.url", shortUrl(details.family))],
    ["Endpoint", row.endpoint && el("span.url", template(row.endpoint.template), " ", row.endpoint.operation)],
    ["Parameters", details.parameters?.length && chips(details.parameters, 200)],
    ["Size", row.size && fileSize(row.size)],
    ["Depth", row.depth !== null && String(row.depth)],
    ["Page type", details.pageType && spaced(details.pageType)],
    ["API class", details.apiClass],
    ["Technologies", row.technologyLines && chips(row.technologies, 50)],
    ["Equal to", details.equal && pathStep(pageAt(details.equal) ?? details.equal)],
    ["Similar to", details.similar && pathStep(pageAt(details.similar) ?? details.similar)],
    ["Secrets", details.secrets?.length && chips(details.secrets.map((secret) => secret.kind))],
    ...Object.entries(details.fields ?? {}).map(([name, values]) => [name, chips(values, 50)]),
  ];
  const copy = button(".plain", async () => {
    await navigator.clipboard.writeText(row.url);
    copy.textContent = "Copied";
  }, "Copy URL");
  detail.replaceChildren(el(".panel",
    el("header", methodLabel(row.method), resultBadge(row), el("span.grow"),
      navigator.clipboard && copy, button(".plain", () => detail.close(), "Close")),
    el("p.url.address", row.url),
    factList(facts),
    el("h3", "How it was reached"),
    el("ol.path", linkPath(row).map((step) => el("li", pathStep(step), step.url && el("small", howFound(step))))),
    row.headerNumbers.length > 0 && [el("h3", "Response headers"), el("pre", row.headers.join("\n"))],
  ));
  if (!detail.open) detail.showModal();
}

function factList(facts) {
  return el("dl", facts.map(([name, value]) => (value ? [el("dt", name), el("dd", value)] : null)));
}

function pathStep(step) {
  if (!step.url) return el("span.url", shortUrl(step));
  return button(".link.url", () => showDetail(step), shortUrl(step.url));
}

function howFound(row) {
  const verb = row.details.guess ? "guessed from" : "found in";
  return [row.via ? `${verb} ${row.via}` : "seed", row.title].filter(Boolean).join(" · ");
}
