// Finds ops and graphs in the whole program, best match first.

// Lower is better, and -1 is no match.
function rankOf(op, wanted, words) {
  const [name, lower] = [op.name.toLowerCase(), wanted.toLowerCase()];
  const aliases = op.pythonNames ?? [];
  const tests = [
    () => op.name === wanted,
    () => aliases.includes(wanted) && op.resource,
    () => name === lower || name.endsWith(`/${lower}`),
    () => aliases.some((alias) => alias.toLowerCase() === lower),
    () => op.op.toLowerCase() === lower,
    () => `/${name}/`.includes(`/${lower}/`),
    () => words.every((word) => `${name} ${op.op} ${aliases.join(" ")}`.toLowerCase().includes(word)),
  ];
  return tests.findIndex((test) => test());
}

function search(text) {
  // A tensor's name and a control input's name stand for their op.
  const tidy = text.trim().replace(/^["'`^]+|["'`]+$/g, "").replace(/\s*:\s*\d*$/, "").replace(/\s*([/.])\s*/g, "$1");
  const words = tidy.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return { graphs: [], ops: [] };
  const wanted = tidy.replace(/\s+/g, "");
  const ranked = data.graphs.flatMap((graph) =>
    graph.ops.flatMap((op) => ((rank) => (rank < 0 ? [] : { op, rank }))(rankOf(op, wanted, words))),
  );
  // A function's argument only stands for what it is given.
  const isArgument = ({ op }) => op.op === "_Arg";
  ranked.sort((a, b) => a.rank - b.rank || isArgument(a) - isArgument(b) || b.op.prominence - a.op.prominence);
  const about = (graph) => `${graph.name} ${graph.description}`.toLowerCase();
  const graphs = data.graphs.filter((graph) => words.every((word) => about(graph).includes(word)));
  const isNamed = graphs.some((graph) => graph.name.toLowerCase().startsWith(wanted.toLowerCase()));
  return { graphs, ops: ranked.map(({ op }) => op), graphsComeFirst: isNamed && !(ranked[0]?.rank <= 3) };
}
