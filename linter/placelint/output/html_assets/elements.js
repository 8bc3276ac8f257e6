// Small parts of the page. Text from the program only ever becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child !== null) made.append(child);
  return made;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const link = (onclick, ...children) => element("button", { className: "link", onclick }, ...children);
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
const lineLink = (line) => link(() => showSource(line), data.lines[line][2]);

function lineText(line) {
  const [file, number] = data.lines[line];
  return data.files[file][number - 1]?.[1].trim() ?? "";
}

// A long list shows its start, and more on request.
function list(items, render, size = 12) {
  const made = element("ul", {});
  const extend = (from, to) => {
    made.append(...items.slice(from, to).map((item) => element("li", {}, render(item))));
    if (to >= items.length) return;
    const more = element("li", {}, link(() => (more.remove(), extend(to, to + 200)), `${items.length - to} more`));
    made.append(more);
  };
  extend(0, size);
  return made;
}

function showSource(line) {
  const [file, number, place] = data.lines[line];
  const rows = data.files[file].map(([shown, text], index) =>
    element("div", { className: index + 1 === number ? "current" : "" }, element("span", {}, String(shown)), text),
  );
  const code = element("pre", {}, rows);
  byId("source").hidden = false;
  byId("source").replaceChildren(element("h2", {}, place), code);
  code.scrollTop = (rows[number - 1]?.offsetTop ?? 0) - code.clientHeight / 2;
}
