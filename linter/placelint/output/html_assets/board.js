// The grid: a lane for each device, a row for each line of source, and what crosses lanes.

const MOST_FAINT_EDGES = 400;
const principal = (ops) => ops.reduce((best, op) => (op.prominence > best.prominence ? op : best));
const laneName = (lane) => lane.name + (lane.askedBy ? " (absent)" : "");

// An SVG path from one box to another, with a head.
function curve(start, end) {
  const [x1, x2] = [start, end].map((box) => box.left + box.width / 2);
  const [y1, y2] = [start, end].map((box) => box.top + box.height / 2);
  const downward = (side) => `m-3 ${-5 * side}l3 ${5 * side}l3 ${-5 * side}`;
  if (Math.abs(x1 - x2) < 2) {
    const side = Math.sign(y2 - y1);
    return `M${x1} ${y1}V${y2 - (side * end.height) / 2}${downward(side)}`;
  }
  const side = Math.sign(x2 - x1);
  if (Math.abs(y1 - y2) < 2) {
    // Over the lanes between, or it would look like a chain through them.
    const above = start.top - 10;
    return `M${x1} ${start.top}q0 -10 ${10 * side} -10H${x2 - 10 * side}Q${x2} ${above} ${x2} ${end.top}${downward(1)}`;
  }
  const [left, right] = [x1 + (side * start.width) / 2, x2 - (side * end.width) / 2];
  const bend = side * Math.max(24, Math.abs(right - left) / 2);
  return `M${left} ${y1}C${left + bend} ${y1} ${right - bend} ${y2} ${right} ${y2}m${-5 * side} -3l${5 * side} 3l${-5 * side} 3`;
}

function labelOf(op) {
  if (op.resource) return op.name.replace(/\/replica_\d+$/, "").split("/").at(-1);
  return op.gradient && !op.fails ? "gradients" : op.op;
}

// Replaces a graph's indices with the objects that they stand for.
function resolveIndices(graph, number) {
  const { ops } = graph;
  const resolved = (indices) => indices.map((index) => ops[index]);
  graph.number = number;
  ops.forEach((op, index) => Object.assign(op, { index, graph }));
  graph.groups = graph.groups.map(resolved);
  for (const group of graph.groups) for (const op of group) op.group = group;
  for (const lane of graph.lanes) lane.askedBy &&= resolved(lane.askedBy);
  graph.rows = graph.functions.flatMap((each) => each.rows);
  graph.cells = new Map(); // By row and lane.
  graph.rows.forEach((row, index) => {
    row.cells = grouped(resolved(row.ops), (op) => op.lane);
    for (const [lane, cell] of row.cells) {
      graph.cells.set((cell.key = `${index}.${lane}`), cell);
      for (const op of cell) op.cell = cell;
    }
  });
  for (const fallback of graph.fallbacks) fallback.ops = resolved(fallback.ops);
  const transfer = (isControl) => ([name, sender, receiver, source, users]) =>
    ({ name, sender, receiver, source: ops[source], users: resolved(users), isControl });
  for (const step of graph.steps) {
    step.tensors = step.tensors.map(transfer(false));
    step.controlEdges = step.controlEdges.map(transfer(true));
  }
  for (const conflict of graph.conflicts) {
    conflict.op = ops[conflict.op];
    conflict.ties = conflict.ties.map(([from, to]) => ({ from: ops[from], to: ops[to] }));
  }
}

// An eager op's tensor may come from an earlier graph, and then there is nothing to draw from.
const edgesOf = (transfers) =>
  transfers.flatMap(({ source, users, isControl }) => (source ? users.map((to) => ({ from: source, to, isControl })) : []));

class Board {
  constructor(graph) {
    this.graph = graph;
    this.chips = new Map(); // By cell.
    this.rows = new Map(); // The element for each row.
    this.canvas = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const counts = grouped(graph.ops, (op) => op.lane);
    const title = (lane, index) =>
      element(
        "th",
        { className: lane.askedBy ? "absent" : "", scope: "col" },
        breakable(lane.name.replace(/^\/job:/, "")),
        small(lane.askedBy ? "absent" : counted(counts.get(index).length, "op")),
      );
    this.head = element("tr", {}, element("th", {}, "Source"), graph.lanes.map(title));
    const bodies = graph.functions.map((each) => this.functionRows(each));
    this.table = element("table", { style: `--lanes: ${graph.lanes.length}` }, element("thead", {}, this.head), bodies);
    byId("board").replaceChildren(element("div", {}, this.canvas, arrowKeys(this.table, "tr")));
    byId("board").scrollTo(0, 0);
  }

  functionRows({ name, rows }) {
    const title = element("span", {}, element("b", {}, name), " ", small(linePath(rows[0].line)));
    const band = element("td", { colSpan: this.graph.lanes.length + 1 }, title);
    const body = rows.map((row, index) => this.row(row, rows[index - 1]?.line !== row.line));
    return element("tbody", {}, element("tr", { className: "function" }, band), body);
  }

  row(row, startsLine) {
    const code = startsLine ? element("code", { title: lineText(row.line) }, breakable(lineText(row.line))) : null;
    const part = row.part ? element("em", {}, breakable(row.part)) : null;
    const source = element("div", {}, lineLink(row.line, lineNumber(row.line)), element("div", {}, code, part));
    const cell = (lane, index) =>
      element("td", { className: lane.askedBy ? "absent" : "" }, row.cells.has(index) ? this.chip(row.cells.get(index)) : null);
    this.rows.set(row, element("tr", {}, element("th", { scope: "row" }, source), this.graph.lanes.map(cell)));
    return this.rows.get(row);
  }

  chip(cell) {
    const failing = cell.filter((op) => op.fails);
    const shown = principal(failing.length ? failing : cell);
    const others = cell.length - 1;
    const selection = others ? { cell: cell.key } : { op: shown.index };
    const chip = link({ graph: this.graph.number, ...selection }, breakable(labelOf(shown)), others ? [" ", small(`+${others}`)] : null);
    chip.className = "chip";
    chip.title = `${shown.name} (${shown.op})${others ? ` and ${counted(others, "other op")}` : ""}`;
    chip.classList.toggle("resource", !!shown.resource);
    chip.classList.toggle("fails", !!shown.fails);
    this.chips.set(cell, chip);
    return chip;
  }

  // With nothing selected, `faint` edges show if there are few enough to follow.
  highlight({ selected = [], group = [], incoming = [], outgoing = [], ties = [], faint = null }) {
    const cellsOf = (ops) => new Set(ops.map((op) => op.cell));
    const crossing = [...incoming, ...outgoing];
    const ends = cellsOf([...crossing, ...ties].flatMap(({ from, to }) => [from, to]));
    const [chosen, mates] = [cellsOf(selected), cellsOf(group)];
    for (const [cell, chip] of this.chips) {
      chip.classList.toggle("selected", chosen.has(cell));
      chip.classList.toggle("grouped", mates.has(cell));
      chip.classList.toggle("dim", !faint && !chosen.has(cell) && !mates.has(cell) && !ends.has(cell));
    }
    const tensors = (edges) => edges.filter((edge) => !edge.isControl);
    const control = crossing.filter((edge) => edge.isControl);
    this.shown = { faint: faint ?? [], control, incoming: tensors(incoming), outgoing: tensors(outgoing), tie: ties };
    this.draw();
    const first = this.chips.get(selected[0]?.cell);
    if (!first) return;
    this.table.makeStop(first);
    first.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  draw() {
    const origin = this.table.getBoundingClientRect();
    const box = (cell) => this.chips.get(cell).getBoundingClientRect();
    const path = (kind, curves) => {
      const made = document.createElementNS(this.canvas.namespaceURI, "path");
      made.setAttribute("class", kind);
      made.setAttribute("transform", `translate(${-origin.left} ${-origin.top})`);
      made.setAttribute("d", curves.join(""));
      return made;
    };
    const layers = Object.entries(this.shown).map(([kind, edges]) => {
      const between = edges.filter(({ from, to }) => from.cell !== to.cell);
      const distinct = [...new Map(between.map((edge) => [`${edge.from.cell.key} ${edge.to.cell.key}`, edge])).values()];
      const drawn = kind === "faint" && distinct.length > MOST_FAINT_EDGES ? [] : distinct;
      return path(kind, drawn.map(({ from, to }) => curve(box(from.cell), box(to.cell))));
    });
    this.canvas.replaceChildren(...layers, path("reduction", this.graph.reductions.map((each) => this.bar(each))));
  }

  // A line over the lanes that take part, in the row that makes the reduction.
  bar({ line, lanes }) {
    const rows = this.graph.rows.filter((row) => row.line === line);
    const row = rows.find(({ part }) => part === "reduction") ?? rows.find(({ part }) => part === "gradients") ?? rows.at(-1);
    if (!row || lanes.length < 2) return "";
    const [first, last] = [lanes[0], lanes.at(-1)].map((lane) => this.rows.get(row).cells[lane + 1].getBoundingClientRect());
    return `M${first.left + 2} ${first.top + 6}H${last.right - 2}`;
  }
}
