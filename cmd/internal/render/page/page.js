
// The list and the graph both show what the filter, the chips and the last click leave.
const OPEN_UP_TO = 40, APART_UP_TO = 500, SMALLEST_FIRST_ZOOM = 0.75;

const byId = id => document.getElementById(id);
const vertices = [], users = [], cards = [];

const actions = new Set();
let picked = null, drawing, zoom;
// matching holds the cards that pass. Only the first "listed" of them are laid out, and "more" adds pageSize.
let matching = [], listed = Infinity, pageSize = Infinity;

// around adds the direct neighbours of ids, looking through joins.
function around(ids) {
  const found = new Set(ids);
  for (const next of [id => vertices[id].needs, id => users[id]]) {
    const queue = new Set(ids);
    for (const id of queue) {
      for (const other of next(id)) {
        found.add(other);
        if (vertices[other].kind === "join") queue.add(other);
      }
    }
  }
  return vertices.filter(v => found.has(v.id));
}

function setZoom(to) {
  zoom = Math.min(Math.max(to, 0.02), 3);
  byId("graph").setAttribute("width", drawing.width * zoom);
  byId("graph").setAttribute("height", drawing.height * zoom);
}

const fitting = () => Math.min(1, (byId("canvas").clientWidth - 2) / drawing.width);

function pick(members) {
  clear();
  picked = new Set(members.map(v => v.id));
  update();
}

function clear() {
  picked = null;
  actions.clear();
  byId("filter").value = "";
}

function list(count) {
  listed = count;
  const shown = new Set(matching.slice(0, listed));
  for (const card of cards) card.element.hidden = !shown.has(card);
  for (const section of document.querySelectorAll("section")) section.hidden = !section.querySelector("details:not([hidden])");
  const rest = matching.length - shown.size;
  byId("showing").textContent = rest ? `Showing the first ${shown.size} of ${matching.length}` : `Showing ${shown.size} of ${cards.length}`;
  byId("more").hidden = !rest;
}

function update() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const passes = (id, action, text) =>
    (!picked || picked.has(id)) && (!actions.size || actions.has(action)) && words.every(word => text.includes(word));
  const narrowed = Boolean(picked || actions.size || words.length);
  matching = cards.filter(card => passes(card.vertex, card.action, card.text));
  const opened = new Set(matching.length <= OPEN_UP_TO ? matching : []);
  for (const card of cards) card.element.open = opened.has(card);
  list(pageSize);
  for (const chip of byId("chips").children) chip.setAttribute("aria-pressed", actions.has(chip.dataset.action));
  byId("clear").hidden = !narrowed;

  const matches = new Set(vertices.filter(v => v.kind !== "join" && passes(v.id, v.action, v.name.toLowerCase())).map(v => v.id));
  for (const card of matching) if (card.vertex >= 0) matches.add(card.vertex);
  const apart = Boolean(picked) && picked.size <= APART_UP_TO;
  drawing = drawGraph(byId("graph"), narrowed ? around(matches) : vertices, matches, apart, pick);
  setZoom(Math.max(fitting(), SMALLEST_FIRST_ZOOM));
  document.dispatchEvent(new Event("drawn"));
}

// adopt takes in more vertices, and the cards that have joined the end of the list.
function adopt(more) {
  for (const v of more) {
    vertices.push(v);
    users.push([]);
  }
  for (const v of more) for (const id of v.needs) users[id].push(v.id);
  for (const element of [...document.querySelectorAll("details")].slice(cards.length)) {
    cards.push({ element, action: element.dataset.action, vertex: Number(element.dataset.vertex), text: element.textContent.toLowerCase() });
  }
  makeChips();
  update();
}

function makeChips() {
  const counts = new Map();
  for (const card of cards) counts.set(card.action, (counts.get(card.action) || 0) + 1);
  byId("chips").replaceChildren();
  for (const [action, count] of counts) {
    const chip = byId("chips").appendChild(document.createElement("button"));
    chip.dataset.action = action;
    chip.textContent = `${count} ${action}`;
    chip.addEventListener("click", () => {
      if (!actions.delete(action)) actions.add(action);
      update();
    });
  }
}

const openAll = open => () => cards.forEach(card => { card.element.open = open; });
const clicks = {
  "expand": openAll(true),
  "collapse": openAll(false),
  "more": () => list(listed + pageSize),
  "clear": () => { clear(); update(); },
  "zoom-in": () => setZoom(zoom * 1.25),
  "zoom-out": () => setZoom(zoom / 1.25),
  "zoom-fit": () => setZoom(fitting()),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
byId("filter").addEventListener("input", update);
document.addEventListener("keydown", event => {
  if (event.key === "Escape") {
    clicks.clear();
  } else if (event.key === "/" && event.target !== byId("filter")) {
    event.preventDefault();
    byId("filter").focus();
  }
});
adopt(JSON.parse(byId("vertices").textContent));
