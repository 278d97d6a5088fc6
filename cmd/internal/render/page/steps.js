
// What has become of each step is shown on its box, on its card and, while it matters, beside the graph.
const MOST_LISTED = 12, SLOWEST_LISTED = 5, SLOW = 1000, LINES_BESIDE = 6;
// STATES is in the order of the bar. "unknown" is what the page makes of an unfinished step once it has lost the engine.
const STATES = ["done", "failed", "running", "partial", "unknown", "deferred", "skipped", "waiting"];
// A group of steps is drawn in the first of these states that any of them has.
const URGENCY = ["failed", "unknown", "running", "partial", "waiting", "skipped", "deferred", "done", "replanned"];
const FINDINGS = ["move", "drifted", "gone"];
captionRoom = 13;
// The page is laid out again at each report, which thousands of cards would make slow.
pageSize = 200;

// steps holds the last report about each vertex that has a state.
const steps = new Map(), cardOf = new Map(), entries = new Map();
// clock.now is the engine's, in milliseconds. It runs on from the last report while clock.readAt is set.
const clock = { now: 0, readAt: null, lost: false };

const now = () => clock.now + (clock.readAt === null ? 0 : performance.now() - clock.readAt);
const stateOf = step => (clock.lost && ["running", "waiting", "partial"].includes(step.state) ? "unknown" : step.state);
const elapsedOf = step => (step.elapsed ?? 0) + (step.state === "running" ? Math.max(now() - (step.began ?? 0), 0) : 0);

function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000), minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m${seconds % 60}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

function statusOf(step) {
  const state = stateOf(step), timed = ["running", "done", "failed"].includes(state) && step.timed;
  return timed ? `${state} ${duration(elapsedOf(step))}` : state;
}

function add(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

// These two leave alone what is right already, which keeps a reader's selection and spares a layout.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function setState(element, state) {
  if (element.dataset.state !== state) element.dataset.state = state;
}

function tally(some) {
  const counts = new Map();
  for (const step of some) counts.set(stateOf(step), (counts.get(stateOf(step)) ?? 0) + 1);
  return counts;
}

function paintBox(box) {
  const own = box.members.map(v => steps.get(v.id)).filter(Boolean);
  if (!own.length) return;
  box.status ??= shape(box.element, "text", { class: "status", x: box.width - 8, y: 14 });
  const counts = tally(own), state = URGENCY.find(state => counts.has(state)), done = counts.get("done") ?? 0;
  setState(box.element, state);
  if (own.length === 1) {
    setText(box.status, statusOf(own[0]));
    return;
  }
  const underWay = state !== "failed" && done > 0 && done < own.length;
  setText(box.status, underWay ? `${done} done` : `${counts.get(state)} ${state}`);
  box.bar ??= shape(box.element, "path", { class: "share" });
  box.bar.setAttribute("d", done === own.length ? "" : `M4 ${BOX_HEIGHT}h${Math.round((box.width - 8) * done / own.length)}`);
}

// showTexts keeps a step's note, output and error in the element that place returns.
function showTexts(view, step, output, place) {
  for (const [name, text] of [["note", step.note], ["output", output], ["error", step.error]]) {
    if (!text && !view[name]) continue;
    view[name] ??= add(place(), "pre", name);
    view[name].hidden = !text;
    setText(view[name], text ?? "");
  }
}

function paintCard(step) {
  const card = cardOf.get(step.vertex);
  if (!card) return;
  const summary = card.element.firstElementChild;
  card.badge ??= summary.insertBefore(add(summary, "span", "badge"), summary.firstChild);
  setState(card.badge, stateOf(step));
  setText(card.badge, statusOf(step));
  const omitted = step.omitted ? `… ${step.omitted} earlier ${step.omitted === 1 ? "line is" : "lines are"} only in the terminal\n` : "";
  const place = () => (card.texts ??= summary.insertAdjacentElement("afterend", add(card.element, "div", "texts")));
  showTexts(card, step, omitted + (step.output ?? ""), place);
}

function entryOf(step) {
  if (!entries.has(step.vertex)) {
    const element = Object.assign(document.createElement("div"), { className: "entry" }), button = add(element, "button", "");
    entries.set(step.vertex, { element, badge: add(button, "span", "badge") });
    add(button, "span", "address").textContent = vertices[step.vertex].name;
    button.addEventListener("click", () => pick([vertices[step.vertex]]));
  }
  const entry = entries.get(step.vertex);
  setState(entry.element, stateOf(step));
  setText(entry.badge, statusOf(step));
  const lastLines = step.state === "done" ? "" : (step.output ?? "").split("\n").slice(-LINES_BESIDE).join("\n");
  showTexts(entry, step, lastLines, () => entry.element);
  return entry.element;
}

const panels = [
  { title: () => "Failed", state: "failed", most: MOST_LISTED },
  { title: () => (clock.lost ? "Running when last heard of" : "Running"), state: "running", most: MOST_LISTED },
  { title: () => "Slowest", state: "done", most: SLOWEST_LISTED },
].map(panel => {
  const element = add(byId("activity"), "div", "panel");
  element.hidden = true;
  return { ...panel, element, heading: add(element, "h2", ""), list: add(element, "div", "") };
});

function paintActivity() {
  const listed = new Set();
  for (const panel of panels) {
    const all = [...steps.values()].filter(step => step.state === panel.state && (step.state !== "done" || step.elapsed >= SLOW));
    // Time is read once for each step, since it moves on during the sort.
    const longest = all.map(step => [elapsedOf(step), step]).sort((a, b) => b[0] - a[0]).slice(0, panel.most).map(([, step]) => step);
    const elements = longest.map(entryOf);
    for (const step of longest) listed.add(step.vertex);
    panel.element.hidden = !all.length;
    setText(panel.heading, panel.title() + (all.length > panel.most && panel.state !== "done" ? ` · ${panel.most} of ${all.length}` : ""));
    if (elements.length !== panel.list.children.length || elements.some((element, i) => element !== panel.list.children[i])) {
      panel.list.replaceChildren(...elements);
    }
  }
  for (const id of entries.keys()) if (!listed.has(id)) entries.delete(id);
  byId("activity").toggleAttribute("data-idle", !listed.size);
}

const totals = STATES.map(state => {
  const share = add(byId("progress"), "span", ""), chip = add(byId("states"), "button", "");
  share.dataset.state = chip.dataset.state = state;
  chip.hidden = true;
  chip.addEventListener("click", () => pick([...steps.values()].filter(step => stateOf(step) === state).map(step => vertices[step.vertex])));
  return { state, share, chip };
});

function paintTotals() {
  const counts = tally(steps.values());
  for (const { state, share, chip } of totals) {
    share.style.flexGrow = counts.get(state) ?? 0;
    share.hidden = chip.hidden = !counts.has(state);
    setText(chip, `${counts.get(state) ?? 0} ${state}`);
  }
}

// The graph keeps a failed or running step in view, until the reader takes over.
let following = true;
for (const type of ["pointerdown", "wheel", "keydown"]) byId("map").addEventListener(type, () => { following = false; }, { passive: true });

function follow() {
  if (!following) return;
  const canvas = byId("canvas");
  const inState = state => drawing.boxes.filter(box => box.element.dataset.state === state);
  const boxes = [inState("failed"), inState("running")].find(some => some.length);
  const inView = box => box.x * zoom >= canvas.scrollLeft && (box.x + box.width) * zoom <= canvas.scrollLeft + canvas.clientWidth;
  if (boxes && !boxes.some(inView)) canvas.scrollLeft = (boxes[0].x + boxes[0].width / 2) * zoom - canvas.clientWidth / 2;
}

function paintGraph() {
  drawing.boxes.forEach(paintBox);
  follow();
}
document.addEventListener("drawn", paintGraph);
addEventListener("resize", follow);

// paintSteps shows the steps that have changed, and moves on the time of those that run.
function paintSteps(changed) {
  for (const step of changed) paintCard(step);
  for (const step of steps.values()) if (step.state === "running") paintCard(step);
  paintActivity();
  paintTotals();
  paintGraph();
}

function findCards() {
  for (const card of cards) if (!FINDINGS.includes(card.action)) cardOf.set(card.vertex, card);
}
