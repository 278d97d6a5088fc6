
// The engine sends each sheet once, and then reports of what has changed. A new connection starts from nothing.
const TICK = 250;
const LOST = {
  status: "lost", headline: "Connection lost",
  explanation: "The engine went away without saying how the run ended. Look at its terminal. The next plan names any change that was cut short.",
};

let run = { facts: [] }, sheets = 0, problems = 0, subject = "";

function addSheet({ index, sheet }) {
  if (index < sheets) return;
  sheets++;
  if (index === 0) {
    subject = sheet.title;
    document.querySelector(".about strong").textContent = sheet.title;
    document.querySelector(".about span").textContent = sheet.about;
  }
  // This markup comes from the template of the page itself, which has escaped all text in it.
  byId("notices").insertAdjacentHTML("beforeend", sheet.noticesHTML);
  byId("list").insertAdjacentHTML("beforeend", sheet.cardsHTML);
  byId("notices").hidden = !byId("notices").children.length;
  byId("map").hidden = !vertices.length && !sheet.vertices.length;
  document.body.classList.add("planned");
  adopt(sheet.vertices);
  findCards();
}

// EXCERPT matches a line of source and the line of carets below it, as an error quotes them.
const EXCERPT = /^(.* \d+ \| .*\n.* \|[ \t]*\^+$\n?)/m;

function addProblem(problem) {
  if (problem.index < problems) return;
  problems++;
  const report = add(byId("problems"), "pre", problem.warning ? "warning" : "error");
  // Prose wraps. An excerpt scrolls, so that its carets stay below what they point at.
  problem.text.split(EXCERPT).forEach((part, i) => {
    add(report, "span", i % 2 ? "excerpt" : "").textContent = part;
  });
  byId("problems").hidden = false;
}

// paintFacts lists what holds for the run as a whole. A fact with "since" is a time that runs on.
// One with "until" runs down, and is left out once it has run out or nobody is there to correct it.
function paintFacts() {
  const list = byId("facts");
  const facts = run.facts.filter(fact => !fact.until || (!clock.lost && fact.until - now() >= 1000));
  while (list.children.length > facts.length) list.lastChild.remove();
  while (list.children.length < facts.length) {
    const row = add(list, "div", "");
    add(row, "dt", "");
    add(row, "dd", "");
  }
  facts.forEach((fact, i) => {
    setText(list.children[i].firstChild, fact.label);
    setText(list.children[i].lastChild, fact.value ?? timeOf(fact));
  });
}

function timeOf({ since, until }) {
  if (until) return `about ${duration(Math.round((until - now()) / 1000) * 1000).replace(".0s", "s")}`;
  return duration(Math.max(now() - (since ?? 0), 0));
}

function paint(changed) {
  const { status, headline, explanation } = clock.lost ? LOST : run;
  document.body.dataset.status = status;
  document.body.classList.toggle("ended", Boolean(run.ended));
  document.title = subject ? `${headline} · ${subject}` : headline;
  setText(document.querySelector("h1"), headline);
  setText(byId("explanation"), explanation ?? "");
  paintFacts();
  paintSteps(changed);
}

const stream = new EventSource("events");
stream.addEventListener("sheet", event => addSheet(JSON.parse(event.data)));
stream.addEventListener("report", event => {
  const report = JSON.parse(event.data), wasLost = clock.lost;
  run = report.run;
  Object.assign(clock, { now: report.now, readAt: run.ended ? null : performance.now(), lost: false });
  for (const step of report.steps) steps.set(step.vertex, step);
  report.problems.forEach(addProblem);
  if (run.ended) stream.close();
  paint(wasLost ? steps.values() : report.steps);
});
// Only the engine's own last report ends a run. Silence never counts as success.
stream.addEventListener("error", () => {
  if (clock.lost) return;
  Object.assign(clock, { now: now(), readAt: null, lost: true });
  paint(steps.values());
});
setInterval(() => clock.readAt !== null && paint([]), TICK);
