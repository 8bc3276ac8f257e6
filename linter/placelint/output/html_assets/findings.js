// What `check` says: findings with their labelled lines, help and fixes, then what it could not see.

const MOST_INDENT = 24;

function codeRow(number, className, ...children) {
  return element("div", { className }, element("span", { className: "number" }, number), element("span", {}, children));
}

function excerpt({ line, spans }) {
  const labelled = ({ rows, label, indent, isMain }) => {
    const role = isMain ? "main" : "related";
    const marked = rows.map(([number, before, inside, after]) =>
      codeRow(String(number), role, before, element("mark", {}, inside), after),
    );
    if (!label) return marked;
    const remark = codeRow("", `label ${role}`, prose(label));
    remark.lastChild.style.paddingLeft = `${Math.min(indent, MOST_INDENT)}ch`;
    return [marked, remark];
  };
  return element("div", { className: "code" }, element("p", {}, lineLink(line)), spans.map(labelled));
}

function fixWithDiff({ title, isSafe, diff }) {
  const rows = diff.flatMap((text, index) => {
    const isHeader = (at) => diff[at]?.startsWith("--- ") && diff[at + 1]?.startsWith("+++ ") && diff[at + 2]?.startsWith("@@");
    if (isHeader(index)) return [];
    if (isHeader(index - 1)) return element("p", {}, text.slice(4));
    const role = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" }[text[0]] ?? "";
    return role === "hunk" ? codeRow("", role, text) : codeRow(text[0] ?? "", role, text.slice(1));
  });
  const command = element("code", {}, `placelint check --fix${isSafe ? "" : " --unsafe-fixes"}`);
  const label = element("b", {}, isSafe ? "Safe fix: " : "Unsafe fix: ");
  return [element("p", {}, label, prose(title), " ", small(command)), element("div", { className: "code diff" }, rows)];
}

function findingCard({ rule, severity, message, excerpts, chain, notes, help, fixes, op }) {
  const tie = ([text, line]) => [prose(text), " ", lineLink(line)];
  const title = element("b", { className: severity }, `${severity}[${rule}]`);
  return element(
    "article",
    { className: `finding is-${severity}` },
    element("h3", {}, title, " ", prose(message)),
    element(
      "div",
      {},
      excerpts.map(excerpt),
      chain.length ? [element("p", {}, "The ties between them:"), list(chain, tie)] : null,
      notes.map((note) => element("p", { className: "note" }, prose(note))),
      op ? element("p", {}, link({ graph: op[0], op: op[1] }, "Show it among the devices")) : null,
    ),
    element(
      "div",
      {},
      help ? element("p", { className: "note" }, element("b", {}, "Help: "), prose(help)) : null,
      fixes.map(fixWithDiff),
    ),
  );
}

function findingsView() {
  const spot = ({ line, reason, help }) => [lineLink(line), " ", prose(reason), element("p", {}, "Help: ", prose(help))];
  const omission = ([reason, line]) => [lineLink(line), " ", prose(reason)];
  const section = (title, about, items, render) =>
    items.length
      ? element("section", {}, element("h3", {}, `${title} (${items.length}) `, small(about)), list(items, render, 50))
      : null;
  return [
    heading("h2", data.verdict),
    data.findings.map(findingCard),
    section("Blind spots", "Code that was not seen, and could hold or hide a failure.", data.blindSpots, spot),
    section("Not fully analysed", "", data.incomplete, omission),
    data.remarks.map((remark) => element("p", { className: "remark" }, prose(remark))),
  ];
}
