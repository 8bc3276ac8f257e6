// The grid: a lane for each device, a row for each line of source, and the edges that cross lanes.

const MOST_FAINT_EDGES = 400;
const principal = (ops) => ops.reduce((best, op) => (op.prominence > best.prominence ? op : best));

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
  if (op.resource) return op.name.split("/").at(-1);
  return !op.fails && /(^|\/)(gradients(_\d+)?|gradient_tape)\//.test(op.name) ? "gradients" : op.op;
}

// Replaces a graph's indices with the objects that they stand for.
function linked(graph) {
  if (graph.edges) return graph;
  const { ops } = graph;
  graph.groups = graph.groups.map((members) => members.map((index) => ops[index]));
  for (const group of graph.groups) for (const op of group) op.group = group;
  graph.edges = ops
    .flatMap((to) => [
      ...to.inputs.map((index) => ({ from: ops[index], to })),
      ...to.after.map((index) => ({ from: ops[index], to, isControl: true })),
    ])
    .filter(({ from, to }) => from.lane !== to.lane && Math.max(from.lane, to.lane) < graph.devices);
  for (const conflict of graph.conflicts) {
    conflict.op = ops[conflict.op];
    conflict.ties = conflict.ties.map(([from, to]) => ({ from: ops[from], to: ops[to] }));
  }
  return graph;
}

class Board {
  constructor(graph, onSelect) {
    this.graph = graph;
    this.chips = new Map(); // By op.
    this.canvas = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const lanes = grouped(graph.ops, (op) => op.lane);
    const heading = (name, lane) =>
      element("th", {}, name.replace(/^\/job:/, ""), element("small", {}, counted(lanes.get(lane).length, "op")));
    const rows = [...grouped(graph.ops, (op) => op.line)].map(([line, ops]) => this.row(line, ops, onSelect));
    this.table = element(
      "table",
      { style: `--lanes: ${graph.lanes.length}` },
      element("thead", {}, element("tr", {}, element("th", {}, "Source"), graph.lanes.map(heading))),
      element("tbody", {}, rows),
    );
    byId("board").replaceChildren(element("div", {}, this.canvas, this.table));
  }

  row(line, ops, onSelect) {
    const cells = grouped(ops, (op) => op.lane);
    const code = element("code", { title: lineText(line) }, lineText(line));
    const cell = (_, lane) => element("td", {}, cells.has(lane) ? this.chip(cells.get(lane), onSelect) : null);
    return element("tr", {}, element("th", {}, lineLink(line), code), this.graph.lanes.map(cell));
  }

  chip(ops, onSelect) {
    const failing = ops.filter((op) => op.fails);
    const shown = principal(failing.length ? failing : ops);
    const chip = element(
      "button",
      { className: "chip", title: `${shown.name} (${shown.op})`, onclick: () => onSelect(shown, ops) },
      element("span", {}, labelOf(shown)),
      ops.length > 1 ? element("small", {}, `+${ops.length - 1}`) : null,
    );
    chip.classList.toggle("resource", !!shown.resource);
    chip.classList.toggle("fails", !!shown.fails);
    for (const op of ops) this.chips.set(op, chip);
    return chip;
  }

  // With nothing selected, every conflict shows, and every edge if there are few enough to follow.
  highlight({ selected = [], group = [], incoming = [], outgoing = [], ties = [] } = {}) {
    const isIdle = !(selected.length || group.length || outgoing.length);
    const chipsOf = (ops) => new Set(ops.map((op) => this.chips.get(op)));
    const ends = chipsOf([...incoming, ...outgoing, ...ties].flatMap(({ from, to }) => [from, to]));
    const [chosen, mates] = [chipsOf(selected), chipsOf(group)];
    for (const chip of new Set(this.chips.values())) {
      chip.classList.toggle("selected", chosen.has(chip));
      chip.classList.toggle("grouped", mates.has(chip));
      chip.classList.toggle("dim", !isIdle && !chosen.has(chip) && !mates.has(chip) && !ends.has(chip));
    }
    const { edges, conflicts } = this.graph;
    this.shown = isIdle
      ? { faint: edges.filter((edge) => !edge.isControl), tie: conflicts.flatMap((conflict) => conflict.ties) }
      : { incoming, outgoing, tie: ties };
    this.draw();
    this.chips.get(selected[0])?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  draw() {
    const origin = this.table.getBoundingClientRect();
    const boxes = new Map([...new Set(this.chips.values())].map((chip) => [chip, chip.getBoundingClientRect()]));
    const arrow = ({ from, to }) => curve(...[from, to].map((op) => boxes.get(this.chips.get(op))));
    const layers = Object.entries(this.shown).map(([kind, edges]) => {
      const between = edges.filter(({ from, to }) => this.chips.get(from) !== this.chips.get(to));
      const curves = [...new Set(between.map(arrow))];
      const path = document.createElementNS(this.canvas.namespaceURI, "path");
      path.setAttribute("class", kind);
      path.setAttribute("transform", `translate(${-origin.left} ${-origin.top})`);
      path.setAttribute("d", kind === "faint" && curves.length > MOST_FAINT_EDGES ? "" : curves.join(""));
      return path;
    });
    this.canvas.replaceChildren(...layers);
  }
}
