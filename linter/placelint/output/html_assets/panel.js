// The side panel: an overview of the graph, or the detail of what is selected.

const MOST_LANES_IN_MATRIX = 12;
const byInterest = (a, b) => principal(b).prominence - principal(a).prominence || b.length - a.length;

class Panel {
  constructor(graph) {
    this.graph = graph;
    this.board = new Board(graph, (op, cell) => this.showOp(op, cell));
  }

  fill(...sections) {
    byId("panel").replaceChildren(element("div", {}, ...sections));
    byId("panel").scrollTop = 0;
  }

  detail(...sections) {
    this.fill(link(() => this.showOverview(), "\u2190 Overview"), ...sections);
  }

  section(title, items, render) {
    return items.length ? [element("h2", {}, `${title} (${items.length})`), list(items, render)] : [];
  }

  opLink = (op) => [link(() => this.showOp(op), op.name), element("small", {}, op.op)];
  opAndLane = (op) => [link(() => this.showOp(op), op.name), element("small", {}, this.graph.lanes[op.lane])];

  showOverview() {
    const { conflicts, edges, groups } = this.graph;
    const conflict = ({ kind, op }) => [element("b", { className: "error" }, kind), " ", ...this.opAndLane(op)];
    const group = (members) => [
      link(() => this.showOp(principal(members)), principal(members).name),
      element("small", {}, counted(members.length, "op")),
    ];
    this.board.highlight();
    byId("source").hidden = true;
    this.fill(
      element("p", {}, "Select an op to see why it is there, its colocation group and its edges."),
      this.section("Conflicts", conflicts, conflict),
      element("h2", {}, `Edges between devices (${edges.length})`),
      edges.length ? this.traffic() : null,
      this.section("Colocation groups", [...groups].sort(byInterest), group),
    );
  }

  traffic() {
    const lanes = this.graph.lanes.slice(0, this.graph.devices);
    const routes = grouped(this.graph.edges, ({ from, to }) => `${lanes[from.lane]} \u2192 ${lanes[to.lane]}`);
    const routeLink = (name, label) => link(() => this.showRoute(name, routes.get(name)), label);
    if (lanes.length > MOST_LANES_IN_MATRIX || lanes.some((name) => name.includes("/"))) {
      const busiest = [...routes].sort((a, b) => b[1].length - a[1].length);
      return list(busiest, ([name, edges]) => [routeLink(name, name), element("small", {}, String(edges.length))]);
    }
    const most = Math.max(...[...routes.values()].map((edges) => edges.length));
    const cell = (name) => {
      const count = routes.get(name)?.length ?? 0;
      return element("td", { title: name, style: `--heat: ${count / most}` }, count ? routeLink(name, `${count}`) : "");
    };
    const row = (from) => element("tr", {}, element("th", {}, from), lanes.map((to) => cell(`${from} \u2192 ${to}`)));
    const headings = ["from \\ to", ...lanes].map((name, index) => element("th", {}, index ? name.replace(":", " ") : name));
    return element("table", { className: "traffic" }, element("tr", {}, headings), lanes.map(row));
  }

  showRoute(name, edges) {
    const edge = ({ from, to, isControl }) => [
      link(() => this.showOp(from), from.name),
      isControl ? " runs before " : " \u2192 ",
      link(() => this.showOp(to), to.name),
    ];
    this.board.highlight({ outgoing: edges });
    this.detail(this.section(name, edges, edge));
  }

  showMatches(text) {
    const wanted = text.toLowerCase();
    const found = this.graph.ops.filter((op) => `${op.name} ${op.op}`.toLowerCase().includes(wanted));
    this.board.highlight({ selected: found });
    this.detail(found.length ? this.section("Matches", found, this.opAndLane) : element("p", {}, "No op matches."));
  }

  // `edgesOf` is the whole cell when the user clicks one, so that its edges show together.
  showOp(op, edgesOf = [op]) {
    const { ops, edges, conflicts } = this.graph;
    const [own, group] = [new Set(edgesOf), op.group ?? []];
    const incoming = edges.filter(({ to }) => own.has(to));
    const outgoing = edges.filter(({ from }) => own.has(from));
    const isInvolved = (end) => end === op || (op.group && end.group === op.group);
    const ties = conflicts
      .filter((each) => isInvolved(each.op) || each.ties.some(({ from, to }) => isInvolved(from) || isInvolved(to)))
      .flatMap((each) => each.ties);
    const neighbours = ops.filter((other) => other.line === op.line && other.lane === op.lane && other !== op);
    const ends = (some, end) => [...new Set(some.map((edge) => edge[end]))];
    this.board.highlight({ selected: [op], group, incoming, outgoing, ties });
    this.detail(
      this.reasons(op),
      this.section("Colocation group", [...group].sort((a, b) => b.prominence - a.prominence), this.opLink),
      this.section("From other devices", ends(incoming, "from"), this.opAndLane),
      this.section("To other devices", ends(outgoing, "to"), this.opAndLane),
      this.section("Also from this line", neighbours, this.opLink),
    );
    showSource(op.line);
  }

  reasons(op) {
    const unexplained = [[`\`${op.name}\` (${op.op})`], ["`placelint place --why NAME` explains it.", op.line]];
    const [[title], ...steps] = op.why?.map((index) => data.steps[index]) ?? unexplained;
    const step = ([text, line]) => element("li", {}, prose(text), " ", line === null ? null : lineLink(line));
    return [element("h3", { className: op.fails ? "error" : "" }, prose(title)), element("ol", {}, steps.map(step))];
  }
}
