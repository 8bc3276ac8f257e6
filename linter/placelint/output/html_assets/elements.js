// Small parts of the page. Text from the program only ever becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child !== null) made.append(child);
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

// All that is selected is in the address, so that Back, reload and a copied link keep it.
const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => (value ?? "") !== ""))}`;
// The address may hold anything.
const itemAt = (items, index) => (/^\d+$/.test(index) ? items[index] : undefined);
const go = (state) => (location.hash = address(state));

const link = (state, ...children) => element("a", { href: address(state) }, ...children);
const button = (onclick, ...children) => element("button", { className: "link", onclick }, ...children);
const small = (...children) => element("small", {}, ...children);
const heading = (tag, ...children) => element(tag, { tabIndex: -1 }, ...children);
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
// Lets a long name wrap between its words.
const breakable = (name) =>
  name.split(/(?<=[a-z]{2})(?=[A-Z])|(?<=[_/.])/).flatMap((word) => [word, element("wbr", {})]);

const lineNumber = (line) => data.lines[line][2];
const linePath = (line) => data.files[data.lines[line][0]].path;
const linePlace = (line) => `${linePath(line)}:${lineNumber(line)}`;
const lineLink = (line, label = linePlace(line)) => button(() => go({ ...currentState(), line }), label);

function lineText(line) {
  const [file, number] = data.lines[line];
  return data.files[file].text[number - 1]?.[1].trim() ?? "";
}

// A long list shows its start, and more on request.
function list(items, render, size = 8) {
  const made = element("ul", {});
  const extend = (from, to) => {
    const added = items.slice(from, to).map((item) => element("li", {}, render(item)));
    made.append(...added);
    if (to < items.length) {
      const showMore = () => {
        more.remove();
        const [first] = extend(to, to + 200);
        arrowKeys(made, "li");
        (first.querySelector(CONTROLS) ?? Object.assign(first, { tabIndex: -1 })).focus();
      };
      const more = element("li", {}, button(showMore, `${items.length - to} more`));
      made.append(more);
    }
    return added;
  };
  extend(0, size);
  return arrowKeys(made, "li");
}

function showSource(line) {
  byId("source").hidden = !itemAt(data.lines, line);
  if (byId("source").hidden) return;
  const [file, number] = data.lines[line];
  const rows = data.files[file].text.map(([shown, text], index) =>
    element("div", { className: index + 1 === number ? "current" : "" }, element("span", {}, String(shown)), text),
  );
  const code = element("pre", { tabIndex: 0, ariaLabel: "Source" }, rows);
  byId("source").replaceChildren(element("h2", {}, linePlace(line)), code);
  code.scrollTop = (rows[number - 1]?.offsetTop ?? 0) - code.clientHeight / 2;
}
