// Focus. A grid or a list is one stop for Tab, and the arrows move inside it.

const CONTROLS = "a[href], button";

function arrowKeys(container, rowSelector) {
  const controls = (within) => [...within.querySelectorAll(CONTROLS)];
  const middle = (control) => ((box) => box.left + box.width / 2)(control.getBoundingClientRect());
  let stop = container.querySelector(CONTROLS);
  for (const control of controls(container)) control.tabIndex = control === stop ? 0 : -1;
  container.makeStop = (control) => {
    [stop.tabIndex, control.tabIndex] = [-1, 0];
    stop = control;
  };
  container.dataset.arrows = "";
  container.onkeydown = (event) => {
    const { key, target } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const rows = [...container.querySelectorAll(rowSelector)].filter((row) => row.querySelector(CONTROLS));
    const here = rows.indexOf(target.closest(rowSelector));
    const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const down = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[key];
    if (here < 0 || !(across || down)) return;
    event.preventDefault();
    if (across) return controls(rows[here])[controls(rows[here]).indexOf(target) + across]?.focus();
    if (here === 0 && down === -1) return container.onLeaveTop?.();
    const others = controls(rows[Math.max(0, Math.min(rows.length - 1, here + down))]);
    const distance = (control) => Math.abs(middle(control) - middle(target));
    const nearest = others.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    (rowSelector === "li" ? others[0] : nearest).focus();
  };
  return container;
}

const isShown = (control) => control.isConnected && control.getClientRects().length > 0;
const identity = (control) => control.getAttribute("href") ?? control.id;
const lastFocused = new Map(); // By the address at which it had the focus.
let shownAddress = null;

addEventListener("focusin", ({ target }) => {
  if (!target.matches?.(CONTROLS)) return;
  target.closest("[data-arrows]")?.makeStop(target);
  if (identity(target)) lastFocused.set(shownAddress, identity(target));
});

// If drawing the page again removes what had the focus, it goes back to where it was at this address.
function keepingFocus(draw, fallback) {
  const before = document.activeElement;
  const isFirst = shownAddress === null;
  shownAddress = location.hash;
  draw();
  if (isFirst || (before !== document.body && isShown(before))) return;
  const wanted = lastFocused.get(shownAddress);
  const earlier = [...document.querySelectorAll(CONTROLS)].find((each) => identity(each) === wanted && isShown(each));
  (earlier ?? fallback()).focus();
}
