// Draws status.json. All text reaches the page as text nodes: nothing here parses markup.

const POLL_MILLIS = 2000;
const MOST_CARDS = 50;
const CHART_SECONDS = [600, 6 * 3600, 7 * 86400];
/** @type {Record<string, string>} */
const TONES = { live: "good", done: "good", lost: "warn", failed: "bad", "shut-out": "bad" };
const MARKS = /** @type {const} */ (["leased", "rechecked", "checking"]);
const WORKER_ORDER = ["shut-out", "live", "lost", "left"];

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {<Item>(items: Item[], read: (item: Item) => number) => number} */
const sum = (items, read) => items.reduce((total, item) => total + read(item), 0);
/** @param {number} number */
const whole = (number) => number.toLocaleString("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
/** @param {number} share */
const percent = (share) => `${(Math.floor(1000 * share) / 10).toFixed(1)}%`;
/** @param {number} size */
const bytes = (size) => (size < 2 ** 30 ? `${Math.round(size / 2 ** 20)} MiB` : `${short(size / 2 ** 30)} GiB`);

/**
 * A time in its two largest units, such as `3 h 20 min`.
 * @param {number} seconds
 */
function duration(seconds) {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  /** @type {[number, string][]} */
  const units = [[365 * 86400, "y"], [86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
  /** @type {[number, string][]} */
  const parts = units.map(([size, unit], index) => [Math.floor((seconds % (units[index - 1]?.[0] ?? Infinity)) / size), unit]);
  const largest = parts.slice(parts.findIndex(([amount]) => amount > 0)).slice(0, 2);
  return largest.filter(([amount]) => amount > 0).map(([amount, unit]) => `${whole(amount)} ${unit}`).join(" ");
}

/**
 * An element from a name such as `p.quiet`. Children that are false, null or empty are left out.
 * @param {string} name
 * @param {Child[]} children
 */
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().flatMap((child) => child || []));
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string[]} children */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Leaves alone what has not changed, so that a count can be selected and copied. */
const drawn = new WeakMap();
/** @param {string} id @param {Element[]} children */
function fill(id, ...children) {
  const [target, look] = [byId(id), children.map((child) => child.outerHTML).join("")];
  if (drawn.get(target) !== look) target.replaceChildren(...children);
  drawn.set(target, look);
}

/** @param {string} state */
const pill = (state) => make(`span.pill.${TONES[state] ?? "quiet"}`, state.replace("-", " "));

/** @type {<Row>(rows: Row[], otherwise: string, columns: Column<Row>[]) => HTMLElement} */
function table(rows, otherwise, columns) {
  if (rows.length === 0) return make("p.quiet", otherwise);
  /** @param {string} tag @param {(heading: string, read: (typeof columns)[0][1]) => Child} content */
  const line = (tag, content) =>
    make("tr", columns.map(([heading, read, isNumber]) => make(isNumber ? `${tag}.number` : tag, content(heading, read))));
  return make("table", line("th", (heading) => heading), rows.map((row) => line("td", (_, read) => read(row))));
}

/** @param {Status} status @param {Job[]} running */
function tiles(status, running) {
  const live = status.workers.filter((worker) => worker.state === "live");
  /** @param {string} value @param {string} label */
  const tile = (value, label) => make("div.card", make("strong", value), make("span.quiet", label));
  return [
    tile(whole(running.length), `running, of ${whole(status.jobs_submitted)} submitted`),
    tile(whole(live.length), live.length === 1 ? "live worker" : "live workers"),
    tile(`${whole(sum(live, (worker) => worker.leases))} of ${whole(sum(live, (worker) => worker.threads))}`, "threads at work"),
    tile(short(sum(live, (worker) => worker.per_second.units)), "units a second"),
  ];
}

/** @param {Job} job */
function rangeMap(job) {
  /** @param {Cell} cell */
  const cell = (cell) => {
    const element = make(["i", ...MARKS.filter((mark) => cell[mark])].join("."));
    element.style.setProperty("--fill", `${Math.round(100 * cell.done)}%`);
    return element;
  };
  return Object.assign(make("div.map", job.map.map(cell)), { role: "img", ariaLabel: `Map of job ${job.id}` });
}

/** @param {Job} job */
function jobCard(job) {
  const left = job.seconds_left ? `about ${duration(job.seconds_left)} left` : "";
  const facts = [
    `method: ${job.method}`,
    job.stages > 1 && `stage ${Math.min(job.stage + 1, job.stages)} of ${job.stages}`,
    `${whole(job.units_done)} of ${whole(job.units)} units`,
    `running for ${duration(job.elapsed_seconds)}`,
    `${duration(job.core_seconds)} of core time`,
    job.verify === "off" ? "no rechecks" : `rechecks: ${whole(job.checks_passed)} passed, ${whole(job.checks_pending)} pending`,
  ];
  return make(
    "article.card.job",
    make(
      "div.heading",
      make("h3", make("span.quiet", `#${job.id} `), make("span.name", job.title)),
      make("p", make(job.reason ? "span.warn" : "span.quiet", job.reason || left), "\u2003", make("strong", percent(job.progress))),
    ),
    Object.assign(make("progress"), { value: job.progress }),
    job.map.length > 0 && rangeMap(job),
    make("ul.facts.quiet", facts.filter(Boolean).map((fact) => make("li", fact))),
  );
}

/**
 * The rate of a counter, averaged over a few points, since a lease counts only when it ends.
 * @param {Point[]} points
 * @param {"units" | "busy"} counter
 */
function rates(points, counter) {
  return points.slice(1).map((point, index) => {
    const earlier = points[Math.max(0, index - 9)];
    return [point.time, (point[counter] - earlier[counter]) / (point.time - earlier.time)];
  });
}

/** @param {string} title @param {number[][]} series @param {number} now @param {number} span */
function chart(title, series, now, span) {
  const [width, height, left, top, bottom] = [530, 116, 44, 10, 96];
  const highest = Math.max(1, ...series.map(([, value]) => value));
  const power = 10 ** Math.floor(Math.log10(highest));
  const ceiling = power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= highest) ?? 10);
  /** @param {number} time */
  const x = (time) => Math.max(left, width - ((now - time) / span) * (width - left));
  /** @param {number} value */
  const y = (value) => bottom - (value / ceiling) * (bottom - top);
  /** @param {string} text @param {number} x @param {number} y @param {string} anchor */
  const label = (text, x, y, anchor) => shape("text", { x, y, "text-anchor": anchor }, text);
  const picture = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  for (const value of [0, ceiling / 2, ceiling]) {
    picture.append(shape("line", { x1: left, x2: width, y1: y(value), y2: y(value) }), label(short(value), left - 8, y(value) + 4, "end"));
  }
  picture.append(label(`${duration(span)} ago`, left, height - 3, "start"), label("now", width, height - 3, "end"));
  if (series.length > 1) {
    const points = series.map(([time, value]) => `${x(time)},${y(value)}`).join(" ");
    const floor = `${x(series[series.length - 1][0])},${bottom} ${x(series[0][0])},${bottom}`;
    picture.append(shape("polygon", { points: `${points} ${floor}` }), shape("polyline", { points }));
  }
  return make("div.card.chart", make("p.quiet", title), picture);
}

/** @param {Status} status */
function charts(status) {
  const choice = /** @type {HTMLSelectElement} */ (byId("span")).selectedIndex;
  const points = status.history[choice];
  const known = status.time - (points[0]?.time ?? status.time);
  const span = Math.min(CHART_SECONDS[choice], Math.max(known, CHART_SECONDS[choice] / 10));
  return [
    chart("Units a second", rates(points, "units"), status.time, span),
    chart("Busy threads", rates(points, "busy"), status.time, span),
  ];
}

/** @param {WorkerRow[]} workers */
function workerTable(workers) {
  /** @param {WorkerRow} worker */
  const rank = (worker) => WORKER_ORDER.indexOf(worker.state);
  workers.sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, "en", { numeric: true }));
  /** @param {WorkerRow} worker */
  const busy = (worker) => `${Math.min(100, Math.round((100 * worker.per_second.busy) / worker.threads))}%`;
  return table(workers, "No worker has joined. Start one with: knightwork worker --access FILE", [
    ["Name", (worker) => make("span.name", worker.name)],
    ["State", (worker) => pill(worker.state)],
    ["Vectors", (worker) => worker.simd],
    ["Threads", (worker) => whole(worker.threads), true],
    ["Memory", (worker) => bytes(worker.memory_bytes), true],
    ["Busy", (worker) => worker.per_second && busy(worker), true],
    ["Units a second", (worker) => worker.per_second && short(worker.per_second.units), true],
    ["Units", (worker) => whole(worker.units), true],
    ["Last heard", (worker) => (worker.state === "live" ? "now" : `${duration(worker.silent_seconds)} ago`), true],
  ]);
}

/** @param {Count} count */
const disagrees = (count) => count.published && count.published.count !== count.count;

/** @param {Count} count @param {string} [label] */
function countLine(count, label) {
  const verdict = disagrees(count)
    ? make("span.bad", `disagrees with the published ${count.published?.count}`)
    : make(count.published ? "span.good" : "span.quiet", count.published ? "agrees with the published value" : "no published value");
  verdict.title = count.published?.source ?? "";
  return make("p", label && make("span.quiet", label), make("span.count", count.count), "\u2003", verdict);
}

/** @param {Job} job */
function outcome({ id, state, reason, progress, result }) {
  if (state !== "done") return make(state === "failed" ? "span.bad.name" : "span.quiet.name", reason || `stopped at ${percent(progress)}`);
  if (!result) return make("span.quiet", "adding up");
  if (result.error) return make("span.bad.name", result.error);
  const { counts = [], found, omitted } = result;
  if (counts.length === 1) return [countLine(counts[0]), make("span.quiet.name", counts[0].definition)];
  if (counts.length > 1) {
    const title = omitted > 0 ? `the last ${counts.length} of ${whole(counts.length + omitted)} counts` : `${counts.length} counts`;
    const summary = make("summary", title, counts.some(disagrees) && make("span.bad", ": some disagree with published values"));
    return make("details", summary, counts.map((count) => countLine(count, `n = ${count.n}: `)));
  }
  if (found === false) return "no solution was found";
  return [found && "found a solution: ", "see ", make("code", `knightwork jobs wait ${id}`)];
}

/** @param {Job[]} jobs */
function resultTable(jobs) {
  return table(jobs, "No job has finished.", [
    ["Job", (job) => make("span.name", make("span.quiet", `#${job.id} `), job.title)],
    ["State", (job) => pill(job.state)],
    ["Result", outcome],
    ["Time", (job) => duration(job.elapsed_seconds), true],
    ["Core time", (job) => duration(job.core_seconds), true],
    ["Rechecks", (job) => whole(job.checks_passed), true],
  ]);
}

/** @param {Status} status */
function draw(status) {
  const running = status.jobs.filter((job) => job.state === "running");
  document.title = running.length > 0 ? `${percent(running[0].progress)} · Knightwork` : "Knightwork";
  byId("version").textContent = status.version;
  fill("summary", ...tiles(status, running));
  fill("running", ...(running.length > 0 ? running.slice(0, MOST_CARDS).map(jobCard) : [make("p.card.quiet", "No job is running.")]));
  fill("charts", ...charts(status));
  fill("workers", workerTable(status.workers));
  fill("results", resultTable(status.jobs.filter((job) => job.state !== "running")));
}

/** @param {string} refusal */
function askForToken(refusal) {
  sessionStorage.removeItem("token");
  [byId("door").hidden, byId("board").hidden] = [false, true];
  byId("refusal").textContent = refusal;
  fill("connection");
  byId("token").focus();
}

/** @type {number | undefined} */
let timer;
async function refresh() {
  clearTimeout(timer);
  const token = sessionStorage.getItem("token");
  if (!token) return askForToken("");
  try {
    const headers = { Authorization: `Bearer ${token.replace(/[^!-~]/g, "")}` };
    const reply = await fetch("status.json", { headers, signal: AbortSignal.timeout(10_000) });
    if (reply.status === 401) return askForToken("That is not the token.");
    draw(await reply.json());
    [byId("door").hidden, byId("board").hidden, byId("board").className] = [true, false, ""];
    fill("connection", pill("live"));
  } catch (error) {
    console.warn(error);
    byId("board").className = "stale";
    fill("connection", make("span.pill.bad", "the coordinator does not answer; trying again"));
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, POLL_MILLIS);
}

// The token stays in this tab. A cookie would go to every other port of the host too.
/** @param {string | null} token */
function enter(token) {
  if (token) sessionStorage.setItem("token", token);
  refresh();
}

/** A browser sends no fragment to any server. */
function enterByFragment() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname);
  enter(token);
}

byId("door").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(/** @type {HTMLInputElement} */ (byId("token")).value);
  /** @type {HTMLFormElement} */ (byId("door")).reset();
});
byId("span").addEventListener("change", refresh);
addEventListener("hashchange", enterByFragment);
enterByFragment();
