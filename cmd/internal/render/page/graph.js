"use strict";

// The graph is drawn in columns: each vertex lies to the right of all it needs.
const BOX_HEIGHT = 38, SPACING = 10, GAP = 48, MARGIN = 16, CHARACTER = 7.3;
const LONGEST_LABEL = 40, TALLEST_COLUMN = 24, MOST_EDGES = 4000, MOST_LANES = 4000;
const MOST_COLUMNS = 200, TALLEST_BAND = 3;
// captionRoom is how many characters a box leaves free beside its caption.
let captionRoom = 0;

// columnsOf ranks vertices by their longest chain of needs. Stored dependencies
// can form a cycle, which is broken at its first vertex.
function columnsOf(vertices) {
  const ranked = new Map(vertices.map(v => [v.id, { v, rank: 0, waits: 0, users: [] }]));
  for (const entry of ranked.values()) {
    for (const need of entry.v.needs.map(id => ranked.get(id)).filter(Boolean)) {
      need.users.push(entry);
      entry.waits++;
    }
  }
  const columns = [];
  const place = first => {
    const queue = [first];
    first.placed = true;
    for (const entry of queue) {
      (columns[entry.rank] ??= []).push(entry.v);
      for (const user of entry.users.filter(u => !u.placed)) {
        user.rank = Math.max(user.rank, entry.rank + 1);
        if (--user.waits === 0) {
          user.placed = true;
          queue.push(user);
        }
      }
    }
  };
  for (const entry of ranked.values()) if (!entry.placed && entry.waits === 0) place(entry);
  for (const entry of ranked.values()) if (!entry.placed) place(entry);
  return columns.filter(Boolean).map(column => column.sort((a, b) => a.id - b.id));
}

// bandsOf makes a deep graph shallow by merging neighbouring columns: a chain of 10,000 becomes 200 bands of 50.
function bandsOf(ranks) {
  const each = Math.ceil(ranks.length / MOST_COLUMNS);
  return Array.from({ length: Math.ceil(ranks.length / each) }, (_, i) => ranks.slice(i * each, (i + 1) * each).flat());
}

// boxesOf makes a tall column short by drawing like vertices as one box: first the
// instances of a name, then those of a type, then all with the same action.
function boxesOf(column, matches, tallest) {
  let boxes;
  for (const nameOf of [v => v.id, v => v.collection, v => v.type || v.kind, () => "various"]) {
    const byKey = new Map();
    for (const v of column) {
      const name = v.kind === "join" ? "" : nameOf(v);
      const key = JSON.stringify([v.kind === "join" ? v.id : name, v.action, matches.has(v.id)]);
      if (!byKey.has(key)) byKey.set(key, { name, members: [], links: new Set(), edges: [] });
      byKey.get(key).members.push(v);
    }
    boxes = [...byKey.values()];
    if (boxes.length <= tallest) break;
  }
  for (const box of boxes) {
    const [first] = box.members, count = box.members.length;
    box.join = first.kind === "join";
    box.action = first.action || first.kind;
    box.context = !matches.has(first.id);
    box.title = count > 1 ? box.name : first.name || "";
    box.caption = count > 1 ? `${box.action} × ${count}` : box.action;
    const letters = [...box.title];
    box.label = letters.length > LONGEST_LABEL ? "…" + letters.slice(1 - LONGEST_LABEL).join("") : box.title;
  }
  return boxes;
}

// link joins each box to what it needs. An edge that skips columns gets a lane
// through each, shared by all edges from that source, so that it crosses no box.
function link(columns) {
  const boxOf = new Map();
  columns.forEach((column, index) => column.forEach(box => {
    Object.assign(box, { index, source: box, lanes: [] });
    for (const v of box.members) boxOf.set(v.id, box);
  }));
  let lanes = 0;
  for (const box of columns.flat()) {
    for (const source of new Set(box.members.flatMap(v => v.needs).map(id => boxOf.get(id)))) {
      if (!source || source.index === box.index) continue;
      const skipped = box.index - source.index - 1;
      for (; source.lanes.length < skipped && lanes < MOST_LANES; lanes++) {
        const lane = { lane: true, source, links: new Set([source.lanes.at(-1) ?? source]), edges: [] };
        columns[source.index + source.lanes.push(lane)].push(lane);
      }
      box.links.add(source.lanes[skipped - 1] ?? source);
    }
  }
}

// layOut puts each box level with the middle of what it needs, as far as there is room.
function layOut(columns) {
  const half = box => (box.lane ? 0 : BOX_HEIGHT / 2);
  const widthOf = box => (box.lane || box.join ? 8 : Math.max(box.label.length, box.caption.length + captionRoom) * CHARACTER + 20);
  let x = MARGIN, bottom = 0;
  for (const column of columns) {
    for (const box of column) {
      const placed = [...box.links].filter(other => other.y !== undefined);
      box.wish = placed.length ? placed.reduce((sum, other) => sum + other.y, 0) / placed.length : 0;
    }
    const width = column.reduce((widest, box) => Math.max(widest, widthOf(box)), 0);
    let y = MARGIN;
    for (const box of column.sort((a, b) => a.wish - b.wish)) {
      Object.assign(box, { x, width, y: Math.max(y + half(box), box.wish) });
      y = box.y + half(box) + SPACING;
    }
    // Centre the column on its wishes, so that a deep graph does not slide down.
    const lift = Math.min(column[0].y - half(column[0]) - MARGIN, column.reduce((sum, box) => sum + box.y - box.wish, 0) / column.length);
    for (const box of column) box.y -= lift;
    bottom = Math.max(bottom, y - lift);
    x += width + GAP;
  }
  return { width: Math.max(x - GAP, 0) + MARGIN, height: bottom + MARGIN };
}

function shape(parent, tag, attributes, text) {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

function drawEdge(svg, from, to) {
  const x = from.x + from.width, end = to.x + to.width * (to.lane ? 1 : to.join ? 0.5 : 0);
  const d = `M${from.join ? x - from.width / 2 : x} ${from.y}H${x}C${x + GAP / 2} ${from.y} ${to.x - GAP / 2} ${to.y} ${to.x} ${to.y}H${end}`;
  const path = shape(svg, "path", { class: to.lane ? "lane" : "edge", d });
  from.source.edges.push(path);
  to.edges.push(path);
}

// edgesOf returns the edges of a box, with the lanes that lead to it.
function edgesOf(box) {
  const edges = [...box.edges];
  for (let from of box.links) {
    for (; from.lane; [from] = from.links) edges.push(...from.edges);
  }
  return edges;
}

function drawBox(svg, box, pick) {
  if (box.join) {
    shape(svg, "circle", { class: "join", cx: box.x + box.width / 2, cy: box.y, r: 4 });
    return;
  }
  const group = shape(svg, "g", {
    class: box.context ? "box context" : "box", "data-action": box.action, tabindex: 0, role: "button",
    transform: `translate(${box.x} ${box.y - BOX_HEIGHT / 2})`,
  });
  box.element = group;
  shape(group, "title", {}, box.title);
  if (box.members.length > 1) shape(group, "rect", { x: 3, y: 3, width: box.width, height: BOX_HEIGHT, rx: 5 });
  shape(group, "rect", { width: box.width, height: BOX_HEIGHT, rx: 5 });
  shape(group, "text", { class: "caption", x: 10, y: 14 }, box.caption);
  shape(group, "text", { x: 10, y: 30 }, box.label);
  const light = on => () => edgesOf(box).forEach(edge => edge.classList.toggle("lit", on));
  group.addEventListener("mouseenter", light(true));
  group.addEventListener("mouseleave", light(false));
  group.addEventListener("click", () => pick(box.members));
  group.addEventListener("keydown", event => event.key === "Enter" && pick(box.members));
}

// drawGraph draws the vertices, those outside matches faintly, and returns its size and boxes.
// With few enough edges and apart set, every match gets a box of its own.
function drawGraph(svg, vertices, matches, apart, pick) {
  let ranks = columnsOf(vertices), heights = [apart ? Infinity : TALLEST_COLUMN, TALLEST_COLUMN, 1], columns;
  if (!apart && ranks.length > MOST_COLUMNS) {
    ranks = bandsOf(ranks);
    heights = [TALLEST_BAND, 1];
  }
  for (const tallest of heights) {
    columns = ranks.map(column => boxesOf(column, matches, column.some(v => matches.has(v.id)) ? tallest : Math.min(tallest, TALLEST_COLUMN)));
    link(columns);
    if (columns.flat().reduce((sum, box) => sum + (box.lane ? 0 : box.links.size), 0) <= MOST_EDGES) break;
  }
  const size = layOut(columns);
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  for (const box of columns.flat()) for (const from of box.links) drawEdge(svg, from, box);
  for (const box of columns.flat()) if (!box.lane) drawBox(svg, box, pick);
  return { ...size, boxes: columns.flat().filter(box => box.element) };
}
