// Builds elements. Strings always become text, never markup.

const MOST_ITEMS_UNFOLDED = 6;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function refilled(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function faint(text) {
  return text && html("span", { class: "faint" }, text);
}

function link(text, click) {
  return html("button", { class: "link", click }, text);
}

function section(id, title, note, ...children) {
  const heading = html("h2", { tabindex: -1 }, html("span", {}, title), " ", faint(note));
  return html("section", { id }, heading, children);
}

// Its content is made when it is first opened.
function folded(summary, makeContent, isOpen = false) {
  const node = html("details", {}, summary);
  const fill = () => filled(node, {}, [makeContent()]);
  node.open = isOpen;
  if (isOpen) fill();
  else node.addEventListener("toggle", fill, { once: true });
  return node;
}

function foldedList(title, tone, items, make = (item) => item) {
  const list = () => inBatches(html("ul"), items, (item) => html("li", {}, make(item)), 200);
  const isOpen = (tone === "bad" || tone === "odd") && items.length <= MOST_ITEMS_UNFOLDED;
  return items.length > 0 && folded(html("summary", { class: tone }, title), list, isOpen);
}

// Puts the first items into `parent`, and returns it with a button that adds more.
function inBatches(parent, items, make, size) {
  let shown = 0;
  const add = () => {
    filled(parent, {}, items.slice(shown, (shown += size)).map(make));
    more.textContent = `Show more of the other ${countText(items.length - shown)}`;
    more.hidden = shown >= items.length;
  };
  const more = link("", add);
  add();
  return [parent, !more.hidden && more];
}

// Calls the action that `keys` has for a key, and leaves the browser's shortcuts alone.
function onKeys(keys) {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key](event);
  };
}

const tip = html("div", { id: "tip", role: "status" });

// The place is in the window's coordinates.
function showTip(text, x, y) {
  tip.textContent = text;
  const left = clamped(x + 12, 4, document.documentElement.clientWidth - tip.offsetWidth - 4);
  const top = y + 16 + tip.offsetHeight < innerHeight ? y + 16 : y - 16 - tip.offsetHeight;
  tip.style.translate = `${left + scrollX}px ${top + scrollY}px`;
}

function showTipAt(text, node) {
  const box = node.getBoundingClientRect();
  showTip(text, box.left, box.top + box.height / 2);
}

function hideTip() {
  tip.textContent = "";
}

function withTip(text) {
  return { pointermove: (event) => showTip(text, event.x, event.y), pointerleave: hideTip };
}
