// Each variable, with its device.

function variablesView() {
  const title = heading("h2", counted(data.variables.length, "variable"));
  if (!data.variables.length) return title;
  const cell = (...children) => element("td", {}, ...children);
  const row = ({ name, dtype, devices, fails, asked, line, op }) =>
    element(
      "tr",
      {},
      cell(op ? link({ graph: op[0], op: op[1] }, name) : name),
      cell(dtype),
      cell(element("span", { className: fails ? "error" : "" }, devices), asked ? small(`asks for ${asked}`) : null),
      cell(lineLink(line)),
    );
  const headings = ["Name", "Type", "Device", "Source"].map((name) => element("th", {}, name));
  const table = element("table", {}, element("tr", {}, headings), data.variables.map(row));
  return [title, data.hardware ? null : element("p", { className: "remark" }, prose(ASSUMED)), arrowKeys(table, "tr")];
}

const ASSUMED = "This assumes a GPU and every device that the program asks for. `--devices` names yours.";
