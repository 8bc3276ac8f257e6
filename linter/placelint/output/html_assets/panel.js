// The side panel: an overview of the graph, or the detail of what is selected.

const MOST_LANES_IN_MATRIX = 10;
const ARROW = " \u2192 ";
const byProminence = (a, b) => (b.fails ?? 0) - (a.fails ?? 0) || b.prominence - a.prominence;
const graphTitle = (graph) => `${graph.name} at ${linePlace(graph.line)}`;
const routeOf = ({ sender, receiver }) => sender + ARROW + receiver;
const section = (title, items, render, size) =>
  items.length ? [element("h3", {}, `${title} (${items.length})`), list(items, render, size)] : [];

class Panel {
  constructor(board, state) {
    this.board = board;
    this.graph = board.graph;
    this.state = state;
    this.step = itemAt(this.graph.steps, state.step) ?? this.graph.steps[0];
  }

  // Returns the line whose source goes with what is shown, if there is one.
  show() {
    const { graph, state } = this;
    if (itemAt(graph.ops, state.op)) return this.showOp(graph.ops[state.op]);
    if (graph.cells.has(state.cell)) return this.showCell(graph.cells.get(state.cell));
    if (state.route) return this.showRoute(state.route);
    if (state.control) return this.showTransfers("Control edges between devices", this.step.controlEdges);
    return state.q?.trim() ? this.showMatches(state.q) : this.showOverview();
  }

  fill(...sections) {
    byId("panel").replaceChildren(element("div", {}, ...sections));
    byId("panel").scrollTop = 0;
  }

  detail(...sections) {
    const back = this.state.q?.trim() ? "\u2190 Results" : "\u2190 Overview";
    this.fill(element("p", {}, this.link({ step: this.state.step }, back)), ...sections);
  }

  link = (selection, ...children) => link({ graph: this.graph.number, q: this.state.q, ...selection }, ...children);
  opLink = (op, name = op.name) => this.link({ graph: op.graph.number, op: op.index }, breakable(name));
  opAndType = (op) => [this.opLink(op), small(op.op)];
  opAndLane = (op) => [this.opLink(op), small(laneName(op.graph.lanes[op.lane]))];

  showOverview() {
    const { graph } = this;
    const conflict = ({ kind, op }) => [element("b", { className: "error" }, kind), " ", this.opAndLane(op)];
    const absent = (lane) => [
      element("b", {}, lane.name),
      " is asked for by ",
      this.opLink(principal(lane.askedBy)),
      lane.askedBy.length > 1 ? ` and ${counted(lane.askedBy.length - 1, "other op")}` : null,
    ];
    const several = (ops) => [this.opLink(principal(ops)), ops.length > 1 ? small(counted(ops.length, "op")) : null];
    const fallback = ({ line, reason, ops }) => [several(ops), " ", lineLink(line), element("p", {}, prose(reason))];
    const groups = [...graph.groups].sort((a, b) => byProminence(principal(a), principal(b)) || b.length - a.length);
    const faint = edgesOf(this.step.tensors.map((each) => ({ ...each, users: each.users.slice(0, 1) })));
    this.board.highlight({ faint, ties: graph.conflicts.flatMap(({ ties }) => ties) });
    this.fill(
      heading("h2", graph.name, " at ", lineLink(graph.line)),
      element("p", {}, `${counted(graph.ops.length, "op")}, ${graph.description}. Select one to see why it is there.`),
      section("Failures", graph.conflicts, conflict),
      section("Absent devices", graph.lanes.filter((lane) => lane.askedBy), absent),
      this.traffic(),
      section("Lines that fall back to the CPU", graph.fallbacks, fallback),
      section("Colocation groups", groups, several),
    );
  }

  traffic() {
    const { tensors, controlEdges, unknownOps } = this.step;
    const { reductions } = this.graph;
    const reduced = reductions.reduce((sum, each) => sum + each.subjects.length, 0);
    const reduction = ({ text, line, subjects }) => [
      text,
      " ",
      lineLink(line),
      element("p", {}, subjects.slice(0, 3).join(", "), subjects.length > 3 ? ` and ${subjects.length - 3} more` : null),
    ];
    const control = counted(controlEdges.length, "control edge");
    return [
      element("h3", {}, "Between devices"),
      this.graph.steps.length > 1 ? this.stepChoice() : null,
      element(
        "p",
        { id: "traffic" },
        `${counted(tensors.length, "tensor copy", "tensor copies")}, `,
        reduced ? `${counted(reduced, "reduction")}, ` : null,
        controlEdges.length ? this.link({ step: this.state.step, control: 1 }, control) : control,
      ),
      unknownOps ? element("p", {}, `That leaves out the edges of ${counted(unknownOps, "op")} with no known device.`) : null,
      tensors.length ? this.routes(tensors) : null,
      reductions.length ? list(reductions, reduction) : null,
    ];
  }

  stepChoice() {
    const label = ({ line }) => (line === null ? "the whole graph" : `${lineNumber(line)}: ${lineText(line)}`);
    const options = this.graph.steps.map((step, index) => new Option(label(step), index, false, step === this.step));
    const onchange = ({ target }) => go({ graph: this.graph.number, step: target.value });
    return element("label", {}, "In ", element("select", { id: "step", onchange }, options));
  }

  routes(tensors) {
    const routes = grouped(tensors, routeOf);
    const used = new Set(tensors.flatMap(({ sender, receiver }) => [sender, receiver]));
    const lanes = this.graph.lanes.map(({ name }) => name).filter((name) => used.has(name));
    const routeLink = (route, label) => this.link({ step: this.state.step, route }, label);
    if (lanes.length < used.size || lanes.length > MOST_LANES_IN_MATRIX || lanes.some((name) => name.includes("/"))) {
      const busiest = [...routes].sort((a, b) => b[1].length - a[1].length);
      return list(busiest, ([route, copies]) => [routeLink(route, route), small(String(copies.length))]);
    }
    const most = Math.max(...[...routes.values()].map((copies) => copies.length));
    const cell = (route) => {
      const count = routes.get(route)?.length ?? 0;
      const made = count ? Object.assign(routeLink(route, String(count)), { ariaLabel: `${route}: ${count}` }) : null;
      return element("td", { title: route, style: `--heat: ${count / most}` }, made);
    };
    const row = (from) => element("tr", {}, element("th", {}, from), lanes.map((to) => cell(from + ARROW + to)));
    const headings = ["from \\ to", ...lanes].map((name) => element("th", {}, name.replace(":", " ")));
    return arrowKeys(element("table", { className: "traffic" }, element("tr", {}, headings), lanes.map(row)), "tr");
  }

  transfer = ({ name, source, users, sender, receiver }) => [
    source ? this.opLink(source, name) : name,
    ARROW,
    this.opLink(users[0]),
    small(users.length > 1 ? `+${users.length - 1}, ` : "", sender, ARROW, receiver),
  ];

  showRoute(route) {
    this.showTransfers(route, this.step.tensors.filter((each) => routeOf(each) === route));
  }

  showTransfers(title, transfers) {
    this.board.highlight({ outgoing: edgesOf(transfers) });
    this.detail(heading("h2", `${title} (${transfers.length})`), list(transfers, this.transfer, 30));
  }

  showMatches(text) {
    const { graphs, ops, graphsComeFirst } = search(text);
    const found = graphsComeFirst ? [...graphs, ...ops] : [...ops.slice(0, 20), ...graphs, ...ops.slice(20)];
    const result = (each) =>
      each.lanes
        ? [link({ graph: each.number }, graphTitle(each)), element("p", {}, `Graph ${each.number + 1}, ${each.description}`)]
        : [
            this.opLink(each),
            element("p", {}, `${each.op} on ${laneName(each.graph.lanes[each.lane])}, ${linePlace(each.line)}`,
              data.graphs.length > 1 ? `, in graph ${each.graph.number + 1} (${each.graph.name})` : null),
          ];
    const results = Object.assign(list(found, result, 40), { id: "results", onLeaveTop: () => byId("search").focus() });
    const title = found.length ? `Matches (${found.length})` : "No op, variable or graph matches.";
    this.board.highlight({ selected: ops.filter((op) => op.graph === this.graph) });
    this.fill(heading("h2", element("span", { role: "status" }, title)), results);
  }

  // Highlights the edges of these ops in the whole graph, and lists them.
  crossings(ops, highlights) {
    const own = new Set(ops);
    const whole = this.graph.steps.at(-1);
    const every = [...whole.tensors, ...whole.controlEdges];
    const incoming = every
      .map((each) => ({ ...each, users: each.users.filter((user) => own.has(user)) }))
      .filter(({ users }) => users.length);
    const outgoing = every.filter(({ source }) => own.has(source));
    const groups = new Set(ops.map((op) => op.group ?? op));
    const isInvolved = (op) => groups.has(op.group ?? op);
    const ties = this.graph.conflicts
      .filter((each) => isInvolved(each.op) || each.ties.some(({ from, to }) => isInvolved(from) || isInvolved(to)))
      .flatMap((each) => each.ties);
    this.board.highlight({ selected: ops, incoming: edgesOf(incoming), outgoing: edgesOf(outgoing), ties, ...highlights });
    const tensors = (transfers) => transfers.filter((each) => !each.isControl);
    return [
      section("Tensors from other devices", tensors(incoming), this.transfer),
      section("Tensors to other devices", tensors(outgoing), this.transfer),
      section("Control edges", [...incoming, ...outgoing].filter((each) => each.isControl), this.transfer),
    ];
  }

  showCell(cell) {
    const [{ line, lane }] = cell;
    const ranked = [...cell].sort(byProminence);
    const member = (op) => [op.fails ? element("b", { className: "error" }, "fails ") : null, this.opAndType(op)];
    const crossings = this.crossings(cell, {});
    this.detail(
      heading("h2", `${cell.length} ops from ${linePlace(line)} on ${laneName(this.graph.lanes[lane])}`),
      element("p", {}, "Select one for its reasons and its own edges. The edges below are those of all of them."),
      list(ranked, member),
      crossings,
    );
    return line;
  }

  showOp(op) {
    const group = op.group ?? [];
    const crossings = this.crossings([op], { group });
    this.detail(
      this.reasons(op),
      crossings,
      section("Colocation group", [...group].sort(byProminence), this.opAndType),
      section("Also from this line", op.cell.filter((other) => other !== op).sort(byProminence), this.opAndType),
    );
    return op.line;
  }

  reasons(op) {
    const unexplained = [
      [`\`${op.name}\` (${op.op}) is on ${laneName(this.graph.lanes[op.lane])}`],
      ["`placelint place --why NAME` explains it.", op.line],
    ];
    const [[title], ...steps] = op.why?.map((index) => data.reasons[index]) ?? unexplained;
    const step = ([text, line]) => element("li", {}, prose(text), " ", line === null ? null : lineLink(line));
    const head = Object.assign(heading("h2", prose(title)), { className: op.fails ? "error" : "" });
    return [head, arrowKeys(element("ol", {}, steps.map(step)), "li")];
  }
}
