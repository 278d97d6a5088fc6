"use strict";

// The graph is drawn in columns: each vertex lies to the right of all it needs.
const BOX_HEIGHT = 38, ROW = 48, GAP = 48, MARGIN = 20, CHARACTER = 7.3;
const LONGEST_LABEL = 40, TALLEST_COLUMN = 24, MOST_EDGES = 4000;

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

// boxesOf makes a tall column short by drawing like vertices as one box: first the
// instances of a name, then those of a type, then all with the same action.
function boxesOf(column, matches, tallest) {
  let boxes;
  for (const nameOf of [v => v.id, v => v.collection, v => v.type || v.kind, () => "various"]) {
    const byKey = new Map();
    for (const v of column) {
      const name = v.kind === "join" ? "" : nameOf(v);
      const key = JSON.stringify([v.kind === "join" ? v.id : name, v.action, matches.has(v.id)]);
      if (!byKey.has(key)) byKey.set(key, { name, members: [], needs: new Set(), edges: [] });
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

// layOut puts each box level with the middle of what it needs, as far as there is room.
function layOut(columns) {
  const boxOf = new Map(columns.flat().flatMap(box => box.members.map(v => [v.id, box])));
  let x = MARGIN, bottom = 0;
  for (const column of columns) {
    for (const box of column) {
      for (const v of box.members) {
        for (const id of v.needs) if (boxOf.has(id) && boxOf.get(id) !== box) box.needs.add(boxOf.get(id));
      }
      const placed = [...box.needs].filter(need => need.y !== undefined);
      box.wish = placed.length ? placed.reduce((sum, need) => sum + need.y, 0) / placed.length : 0;
    }
    const width = column.reduce((w, box) => Math.max(w, box.join ? 8 : Math.max(box.label.length, box.caption.length) * CHARACTER + 20), 0);
    let y = MARGIN;
    for (const box of column.sort((a, b) => a.wish - b.wish)) {
      Object.assign(box, { x, width, y: Math.max(y, box.wish) });
      y = box.y + ROW;
    }
    // Centre the column on its wishes, so that a deep graph does not slide down.
    const lift = Math.min(column[0].y - MARGIN, column.reduce((sum, box) => sum + box.y - box.wish, 0) / column.length);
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

function drawEdge(svg, need, box) {
  const end = (b, side) => b.x + b.width * (b.join ? 0.5 : side);
  const x1 = end(need, 1), x2 = end(box, 0), y1 = need.y + BOX_HEIGHT / 2, y2 = box.y + BOX_HEIGHT / 2;
  // An edge that skips a column on its own row arches over the boxes in between.
  const arch = x2 - x1 > 2 * GAP + 8 && Math.abs(y2 - y1) < ROW / 2 ? ROW * 0.75 : 0;
  const path = shape(svg, "path", { class: "edge", d: `M${x1} ${y1}C${x1 + GAP / 2} ${y1 - arch} ${x2 - GAP / 2} ${y2 - arch} ${x2} ${y2}` });
  need.edges.push(path);
  box.edges.push(path);
}

function drawBox(svg, box, pick) {
  if (box.join) {
    shape(svg, "circle", { class: "join", cx: box.x + box.width / 2, cy: box.y + BOX_HEIGHT / 2, r: 4 });
    return;
  }
  const group = shape(svg, "g", {
    class: box.context ? "box context" : "box", "data-action": box.action, tabindex: 0, role: "button",
    transform: `translate(${box.x} ${box.y})`,
  });
  shape(group, "title", {}, box.title);
  if (box.members.length > 1) shape(group, "rect", { x: 3, y: 3, width: box.width, height: BOX_HEIGHT, rx: 5 });
  shape(group, "rect", { width: box.width, height: BOX_HEIGHT, rx: 5 });
  shape(group, "text", { class: "caption", x: 10, y: 14 }, box.caption);
  shape(group, "text", { x: 10, y: 30 }, box.label);
  const light = on => () => box.edges.forEach(edge => edge.classList.toggle("lit", on));
  group.addEventListener("mouseenter", light(true));
  group.addEventListener("mouseleave", light(false));
  group.addEventListener("click", () => pick(box.members));
  group.addEventListener("keydown", event => event.key === "Enter" && pick(box.members));
}

// drawGraph draws the vertices, those outside matches faintly, and returns its size.
// With few enough edges and apart set, every match gets a box of its own.
function drawGraph(svg, vertices, matches, apart, pick) {
  const ranks = columnsOf(vertices);
  let columns, size;
  for (const tallest of [apart ? Infinity : TALLEST_COLUMN, TALLEST_COLUMN, 1]) {
    columns = ranks.map(column => boxesOf(column, matches, column.some(v => matches.has(v.id)) ? tallest : Math.min(tallest, TALLEST_COLUMN)));
    size = layOut(columns);
    if (columns.flat().reduce((sum, box) => sum + box.needs.size, 0) <= MOST_EDGES) break;
  }
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  for (const box of columns.flat()) for (const need of box.needs) drawEdge(svg, need, box);
  for (const box of columns.flat()) drawBox(svg, box, pick);
  return size;
}
