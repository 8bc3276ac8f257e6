// Shows what the address selects. With no selection: what `check` has to say, or else the main graph.

data.graphs.forEach(resolveIndices);
const concerns = data.findings.length + data.blindSpots.length + data.incomplete.length;
// One that fails, or else the largest step. An eager graph is mostly set-up.
const interest = (graph) => [graph.conflicts.length > 0, graph.kind !== "eager", graph.ops.length];
const [mainGraph] = [...data.graphs].sort((a, b) => interest(b).map((each, at) => each - interest(a)[at]).find(Boolean) ?? 0);
const contents = { findings: findingsView, variables: variablesView };
let board = null;
let drawn = { key: null, line: undefined };

function viewOf(state) {
  if (!mainGraph) return "findings";
  if (Object.hasOwn(contents, state.view)) return state.view;
  return concerns && !("graph" in state) ? "findings" : "devices";
}

function showDevices(state) {
  const graph = itemAt(data.graphs, state.graph) ?? mainGraph;
  if (board?.graph !== graph) board = new Board(graph);
  byId("graph").value = graph.number;
  byId("to-devices").href = address({ graph: graph.number });
  return new Panel(board, state).show();
}

function show() {
  const { line, ...state } = currentState();
  const view = viewOf(state);
  for (const name of ["findings", "devices", "variables"]) {
    byId(name).hidden = name !== view;
    byId(`to-${name}`)?.setAttribute("aria-current", name === view ? "page" : "false");
  }
  byId("panel").hidden = view !== "devices";
  byId("side").hidden = view !== "devices" && !itemAt(data.lines, line);
  if (byId("search").value !== (state.q ?? "")) byId("search").value = state.q ?? "";
  if (view !== "devices" && !byId(view).hasChildNodes()) byId(view).append(element("div", {}, contents[view]()));
  // Opening the source of a line leaves the rest as it is.
  const key = address(state);
  if (key !== drawn.key) drawn = { key, line: view === "devices" ? showDevices(state) : undefined };
  showSource(line ?? drawn.line);
}

function update() {
  if (location.hash === shownAddress) return;
  const wasChoosingStep = document.activeElement.id === "step";
  const title = () => document.querySelector("#panel:not([hidden]) h2, main > :not([hidden]) h2");
  keepingFocus(show, () => (wasChoosingStep && byId("step")) || title());
}

// A search is one entry in the history, however many keys it takes.
function onSearch({ target }) {
  const state = currentState();
  const next = address({ graph: (board?.graph ?? mainGraph).number, q: target.value });
  history[state.q && !state.op && !state.cell ? "replaceState" : "pushState"](null, "", next);
  update();
}

function onSearchKey(event) {
  if (!["Enter", "ArrowDown"].includes(event.key) || event.isComposing) return;
  if (!byId("results") && event.target.value.trim()) onSearch(event);
  const first = byId("panel").hidden ? null : byId("results")?.querySelector("a");
  if (!first) return;
  event.preventDefault();
  first.focus();
  if (event.key === "Enter") first.click();
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Escape") {
    const { view, graph, step } = currentState();
    go({ view, graph, step });
  } else if (key === "/" && !target.matches("input") && !event.ctrlKey && !event.metaKey && mainGraph) {
    event.preventDefault();
    byId("search").focus();
    byId("search").select();
  }
}

function addViews() {
  const severity = data.findings[0]?.severity ?? (concerns ? "warning" : "");
  const badge = element("span", { className: `count ${severity}` }, String(concerns));
  const view = (name, state, ...label) => Object.assign(link(state, label), { id: `to-${name}` });
  byId("views").append(view("findings", { view: "findings" }, "Findings ", badge));
  if (!mainGraph) return;
  byId("views").append(
    view("devices", { graph: mainGraph.number }, "Devices"),
    view("variables", { view: "variables" }, "Variables ", element("span", { className: "count" }, String(data.variables.length))),
  );
}

addViews();
byId("assumptions").textContent = `TensorFlow ${data.tensorflow}, ${data.hardware ?? "no hardware declared"}`;
byId("search").hidden = !mainGraph;
if (!mainGraph) data.remarks.push("Run as a program, the file makes no ops. To call one of its functions, use `--entry`.");
if (!data.hardware) byId("caveat").append(...prose(ASSUMED));
for (const graph of data.graphs) {
  const size = counted(graph.ops.length, "op") + (graph.conflicts.length ? ", fails" : "");
  byId("graph").append(new Option(`${graph.number + 1}. ${graphTitle(graph)} (${graph.description}): ${size}`, graph.number));
}
byId("graph").onchange = ({ target }) => go({ graph: target.value });
byId("search").oninput = onSearch;
byId("search").onkeydown = onSearchKey;
addEventListener("keydown", onKey);
addEventListener("hashchange", update);
addEventListener("resize", () => board?.draw());
update();
