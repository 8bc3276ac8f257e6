// Starts the page, on the first graph that fails or else the largest.

let panel = null;

function showGraph(index) {
  byId("graph").value = index;
  byId("search").value = "";
  panel = new Panel(linked(data.graphs[index]));
  panel.showOverview();
}

function note(text, line = null) {
  byId("notes").append(element("p", {}, prose(text), " ", line === null ? null : lineLink(line)));
}

byId("assumptions").textContent = `TensorFlow ${data.tensorflow}, ${data.hardware ?? "no hardware declared"}`;
for (const [text, line] of data.notes) note(text, line);

if (data.graphs.length) {
  if (!data.hardware) note("The lanes assume a GPU and every device that the program asks for. `--devices` names yours.");
  data.graphs.forEach(({ kind, ops, conflicts }, index) => {
    const label = `Graph ${index + 1} (${kind}): ${counted(ops.length, "op")}${conflicts.length ? ", fails" : ""}`;
    byId("graph").append(new Option(label, index));
  });
  byId("graph").onchange = ({ target }) => showGraph(target.value);
  byId("search").oninput = ({ target }) => (target.value ? panel.showMatches(target.value) : panel.showOverview());
  addEventListener("keydown", ({ key }) => key === "Escape" && panel.showOverview());
  addEventListener("resize", () => panel.board.draw());
  const failing = data.graphs.findIndex((graph) => graph.conflicts.length);
  const sizes = data.graphs.map((graph) => graph.ops.length);
  showGraph(failing >= 0 ? failing : sizes.indexOf(Math.max(...sizes)));
} else {
  note("Run as a program, the file makes no ops. To call one of its functions, use `--entry`.");
  byId("graph").hidden = byId("search").hidden = true;
}
