"use strict";
// `__init__.py` writes the data, and `games/story.py` says what it means.

const NO_HOST = -1;
const ACCESS = [["", "clean"], ["u", "user shell"], ["R", "root"]];
const PLOT = { left: 66, right: 127, top: 18, bottom: 132 }; // its ends meet the slider's
const STEP_MILLISECONDS = 120;

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
const lost = (points) => (points ? `−${number(points)}` : "0");
const total = (losses) => losses.reduce((sum, loss) => sum + loss.points, 0);

/** Text is only ever added as text, so nothing in a trace can become markup. */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("curve").namespaceURI, tag), attributes, children);
const hint = (text) => html("span", { class: "hint" }, text);

function setChildren(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

/** A value for each step and place, kept as its changes. */
class Track {
  constructor(changes) {
    this.changes = grouped(changes, ([, place]) => place);
  }
  at(step, place) {
    return this.changes.get(place)?.findLast(([from]) => from <= step)?.[2] ?? 0;
  }
  /** First step, last step and value, wherever the value is not zero. */
  runs(place, lastStep) {
    const changes = this.changes.get(place) ?? [];
    const runs = changes.map(([from, , value], n) => [from, (changes[n + 1]?.[0] ?? lastStep + 1) - 1, value]);
    return runs.filter(([, , value]) => value);
  }
}

/** One defender's episode, and its half of the page. */
class Side {
  constructor(data, article) {
    Object.assign(this, data);
    const { words } = data;
    this.part = (name) => article.querySelector(`.${name}`);
    for (const name of ["access", "seen", "decoys", "blocks"]) this[name] = new Track(data[name]);
    this.actions = data.actions.map(([start, end, agent, verb, host, note, isDropped]) => (
      { start, end, agent, host, isDropped, verb: words[verb], note: words[note], isRed: agent >= data.blue.length }
    ));
    this.losses = data.losses.map(([step, cause, host, points]) => ({ step, host, points, cause: words[cause] }));
    this.lossesByStep = grouped(this.losses, (loss) => loss.step);
    this.lostBy = [0];
    for (let step = 1; step <= this.steps; step++) this.lostBy.push(this.lostBy.at(-1) + total(this.lossesAt(step)));
    this.tiles = new Map();
    this.drawNetwork();
    this.drawLedger();
  }

  lossesAt(step) {
    return this.lossesByStep.get(step) ?? [];
  }

  nameOf(host) {
    return host === NO_HOST ? "" : this.host_names[host];
  }

  drawNetwork() {
    this.part("network").classList.toggle("few", this.host_names.length < 20);
    this.cards = this.zones.map(([name, note, hosts]) => {
      const tiles = hosts.map(([host, label]) => {
        const halves = html("span", { class: "halves" }, ...["half", "half", "points"].map((kind) => html("i", { class: kind })));
        const onclick = () => go(now.step, host);
        const caption = html("span", { class: "caption" }, html("span", { class: "label" }, label), html("i", { class: "decoys" }));
        this.tiles.set(host, html("button", { class: "tile", onclick }, halves, caption));
        return this.tiles.get(host);
      });
      const card = html("div", { class: "zone" }, html("h3", {}, name, hint(note)), html("div", { class: "tiles" }, ...tiles), html("p", { class: "blocks" }));
      if (tiles.length) this.part("network").append(card);
      return card;
    });
  }

  drawLedger() {
    const rows = (losses, nameOf) => {
      const groups = [...grouped(losses, nameOf)].sort(([, a], [, b]) => total(b) - total(a));
      return groups.map(([name, group]) => {
        const onclick = () => this.visit(group.find((loss) => loss.step > now.step) ?? group[0]);
        const style = `--share: ${(100 * total(group)) / this.lostBy.at(-1)}%`;
        const text = html("span", { class: "share", style }, `${name} `, hint(`×${number(group.length)}`));
        return html("button", { class: "row", title: "Go to the next one", onclick }, html("span", {}, lost(total(group))), text);
      });
    };
    const located = this.losses.filter((loss) => loss.host !== NO_HOST);
    const byHost = [...grouped(located, (loss) => loss.host)].sort(([, a], [, b]) => total(b) - total(a));
    this.costliestHost = byHost[0]?.[0] ?? NO_HOST;
    setChildren(this.part("causes"), this.losses.length ? rows(this.losses, (loss) => loss.cause) : [hint("No points were lost.")]);
    setChildren(this.part("places"), rows(located, (loss) => this.nameOf(loss.host)));
  }

  visit({ step, host }) {
    go(step, host);
    this.tiles.get(host)?.scrollIntoView({ block: "nearest" });
  }

  show() {
    const step = Math.min(now.step, this.steps);
    const actions = this.actions.filter((action) => action.start <= step && step <= action.end);
    this.part("score").replaceChildren(html("b", {}, lost(this.lostBy[step])), ` so far, of ${lost(-this.score)}`);
    for (const [host, tile] of this.tiles) this.showHost(step, host, tile, actions);
    this.cards.forEach((card, zone) => {
      const blocked = this.zones.filter((_, other) => this.blocks.at(step, zone * this.zones.length + other));
      card.classList.toggle("blocking", blocked.length > 0);
      card.lastChild.textContent = blocked.length ? `Blocks ${blocked.map(([name]) => name).join(", ")}` : "";
    });
    this.showMoves(step, actions);
    if (this.followed !== now.host) this.drawHistory(now.host);
    this.showHistory(step);
  }

  showHost(step, host, tile, actions) {
    const [truth, seen, points, decoys] = tile.querySelectorAll("i");
    const access = this.access.at(step, host);
    const [glyph, meaning, weight] = this.marks[this.seen.at(step, host) - 1] ?? ["", "nothing", 0];
    const here = actions.filter((action) => action.host === host && !action.isDropped);
    const loss = total(this.lossesAt(step).filter((each) => each.host === host));
    Object.assign(truth, { className: `half access${access}`, textContent: ACCESS[access][0] });
    Object.assign(seen, { className: `half seen${weight}`, textContent: glyph });
    decoys.textContent = this.decoys.at(step, host) || "";
    points.textContent = loss ? lost(loss) : "";
    tile.firstChild.classList.toggle("blue-acts", here.some((action) => !action.isRed));
    tile.firstChild.classList.toggle("red-acts", here.some((action) => action.isRed));
    tile.title = tile.ariaLabel = `${this.nameOf(host)}: ${ACCESS[access][1]}. Blue has seen: ${meaning}.`;
    tile.ariaPressed = host === now.host;
  }

  showMoves(step, actions) {
    const move = ({ start, end, verb, host, note, isDropped }) => {
      const progress = end === start ? "" : step === end ? "done" : `due at step ${end}`;
      const what = html(isDropped ? "s" : "span", {}, `${verb} ${this.nameOf(host)}`.trim());
      const attributes = { class: isDropped ? "dropped" : "", onclick: () => this.visit({ step, host }) };
      return html("button", attributes, what, " ", hint([note, progress].filter(Boolean).join(", ")));
    };
    setChildren(this.part("agents"), [...this.blue, ...this.red].flatMap((name, agent) => {
      const own = actions.filter((action) => action.agent === agent).map(move);
      const team = agent < this.blue.length ? "blue" : "red";
      return [html("b", { class: team }, name), html("span", {}, ...(own.length ? own : [hint("–")]))];
    }));
    const penalties = this.lossesAt(step).toSorted((a, b) => b.points - a.points).map((loss) =>
      html("button", { class: "row", onclick: () => this.visit(loss) }, html("span", {}, lost(loss.points)), html("span", {}, `${loss.cause} `, hint(this.nameOf(loss.host)))));
    setChildren(this.part("penalties"), penalties.length ? penalties : [hint("No points lost in this step.")]);
  }

  /** The chosen host from start to end: as lanes, and as a list. */
  drawHistory(host) {
    this.followed = host;
    this.events = [];
    if (host === NO_HOST) {
      this.part("history").replaceChildren(html("h3", {}, "One host's story"), hint("Click a host to follow it through the episode."));
      return;
    }
    const actions = this.actions.filter((action) => action.host === host);
    const losses = this.losses.filter((loss) => loss.host === host);
    const spans = (isRed) => actions.filter((a) => a.isRed === isRed && !a.isDropped).map((a) => [a.start, a.end, isRed ? "red" : "blue"]);
    const lanes = {
      Truth: this.access.runs(host, this.steps).map(([from, to, access]) => [from, to, `access${access}`]),
      Seen: this.seen.runs(host, this.steps).map(([from, to, mark]) => [from, to, `seen${this.marks[mark - 1][2]}`]),
      Blue: spans(false),
      Red: spans(true),
      Lost: losses.map(({ step }) => [step, step, ""]),
    };
    const told = [
      ...actions.map((a) => [Math.min(a.end, this.steps), `${[...this.blue, ...this.red][a.agent]}: ${a.verb}`, a.note]),
      ...(this.access.changes.get(host) ?? []).map(([step, , access]) => [step, access ? `Red holds: ${ACCESS[access][1]}` : "Red is out", ""]),
      ...this.seen.runs(host, this.steps).filter(([, , mark]) => this.marks[mark - 1][2] > 1).map(([step, , mark]) => [step, `Blue sees: ${this.marks[mark - 1][1]}`, ""]),
      ...losses.map((loss) => [loss.step, loss.cause, lost(loss.points)]),
    ];
    this.events = told.sort(([a], [b]) => a - b).map(([step, text, note]) =>
      [step, html("button", { class: "row", onclick: () => go(step) }, html("span", {}, step), html("span", {}, `${text} `, hint(note)))]);
    this.part("history").replaceChildren(
      html("h3", {}, `${this.nameOf(host)} `, hint(`${lost(total(losses))} over the episode`)),
      html("div", { class: "lanes" }, ...Object.entries(lanes).flatMap(([name, runs]) => [hint(name), this.lane(runs)])),
      html("div", { class: "events" }),
    );
    setChildren(this.part("events"), this.events.map(([, row]) => row));
  }

  lane(runs) {
    const width = this.steps + 1;
    const lane = svg("svg", { viewBox: `0 0 ${width} 1`, preserveAspectRatio: "none" });
    const bars = runs.map(([from, to, kind]) => svg("rect", { x: from, width: to - from + 1, height: 1, class: kind }));
    setChildren(lane, [...bars, svg("line", { class: "cursor", y2: 1 })]);
    lane.onclick = (event) => go(Math.floor((width * (event.clientX - lane.getBoundingClientRect().left)) / lane.clientWidth));
    return lane;
  }

  showHistory(step) {
    for (const cursor of this.part("history").querySelectorAll(".cursor")) fill(cursor, { x1: step + 0.5, x2: step + 0.5 }, []);
    for (const [when, row] of this.events) row.classList.toggle("current", when === step);
    const [, latest] = this.events.findLast(([when]) => when <= step) ?? this.events[0] ?? [];
    const list = this.part("events");
    if (latest && !list.matches(":hover")) list.scrollTop = latest.offsetTop - list.clientHeight / 2;
  }
}

/** Points lost so far, over a bar for each step's penalties. */
class Curve {
  constructor(node) {
    this.node = node;
    node.onpointerdown = (event) => this.goToPenaltyNear(event);
    node.onpointermove = (event) => event.buttons === 1 && go(this.stepAt(event));
    new ResizeObserver(() => this.draw()).observe(node);
    this.draw();
  }

  draw() {
    const { top, bottom } = PLOT;
    const width = Math.max(this.node.clientWidth, 200);
    [this.left, this.right] = width > 600 ? [PLOT.left, width - PLOT.right] : [44, width - 6];
    const most = Math.max(...sides.map((side) => side.lostBy.at(-1))) || 1;
    const worst = sides.reduce((peak, side) => [...side.lossesByStep.values()].reduce((a, b) => Math.max(a, total(b)), peak), 0);
    this.x = (step) => this.left + ((this.right - this.left) * step) / lastStep;
    this.y = (points) => bottom - ((bottom - top - 6) * points) / most;
    const phases = sides[0].phases.flatMap(([first, name], n, all) => {
      const [from, to] = [this.x(first - 1), this.x(all[n + 1] ? all[n + 1][0] - 1 : lastStep)];
      const band = svg("rect", { class: "phase", x: from, y: top, width: to - from, height: bottom - top });
      return [band, svg("text", { x: from + 4, y: top + 13 }, name)];
    });
    const levels = ticks(most, 4).flatMap((points) => [
      svg("line", { class: points ? "grid" : "", x1: this.left + 1, x2: this.right - 1, y1: this.y(points), y2: this.y(points) }),
      svg("text", { x: this.left - 6, y: this.y(points) + 4, "text-anchor": "end" }, number(points)),
    ]);
    const steps = ticks(lastStep, width / 130).filter(Number.isInteger).map((step) => svg("text", { x: this.x(step), y: bottom + 14, "text-anchor": "middle" }, step));
    const lines = sides.flatMap((side, n) => {
      const bars = [...side.lossesByStep].map(([step, losses]) => `M${this.x(step)} ${bottom}v${-2 - (34 * total(losses)) / worst}`);
      const barWidth = Math.max(1, Math.min(5, (0.7 * (this.right - this.left)) / lastStep));
      return [
        svg("path", { class: `each side${n}`, d: bars.join(""), "stroke-width": barWidth }),
        svg("polyline", { class: `total side${n}`, points: side.lostBy.map((points, step) => `${this.x(step)},${this.y(points)}`).join(" ") }),
      ];
    });
    this.cursor = svg("line", { class: "cursor", y1: top, y2: bottom });
    this.dots = sides.map((_, n) => svg("circle", { class: `side${n}`, r: 4.5 }));
    const caption = svg("text", { x: this.left, y: 11 }, "Points lost so far. Bars are each step's penalties.");
    this.node.replaceChildren(caption, ...phases, ...levels, ...steps, ...lines, this.cursor, ...this.dots);
    this.show();
  }

  show() {
    fill(this.cursor, { x1: this.x(now.step), x2: this.x(now.step) }, []);
    sides.forEach((side, n) => {
      const step = Math.min(now.step, side.steps);
      fill(this.dots[n], { cx: this.x(step), cy: this.y(side.lostBy[step]) }, []);
    });
  }

  stepAt(event) {
    return Math.round((lastStep * (event.clientX - this.node.getBoundingClientRect().left - this.left)) / (this.right - this.left));
  }

  /** A bar is too thin to hit, so a click takes the largest penalty within a few pixels. */
  goToPenaltyNear(event) {
    const step = this.stepAt(event);
    const near = sides.flatMap((side) => side.losses).filter((loss) => Math.abs(this.x(loss.step) - this.x(step)) <= 4);
    const [largest] = near.sort((a, b) => b.points - a.points || Math.abs(a.step - step) - Math.abs(b.step - step));
    go(largest?.step ?? step, largest?.host);
  }
}

/** Round numbers from 0 to `most`, about `count` of them. */
function ticks(most, count) {
  const unit = 10 ** Math.floor(Math.log10(most / count));
  const gap = unit * [1, 2, 5, 10].find((times) => most / (unit * times) < count + 1);
  return Array.from({ length: Math.floor(most / gap) + 1 }, (_, n) => n * gap);
}

function go(step, host = now.host) {
  Object.assign(now, { step: Math.max(0, Math.min(lastStep, step)), host });
  byId("slider").value = now.step;
  byId("now").replaceChildren(`Step ${now.step}`, hint(` / ${lastStep}`));
  curve.show();
  for (const side of sides) side.show();
  // The address names the moment, so that it can be passed on. Browsers limit how often it may change.
  clearTimeout(now.addressTimer);
  now.addressTimer = setTimeout(() => history.replaceState(null, "", `#step=${now.step}${now.host === NO_HOST ? "" : `&host=${now.host}`}`), 200);
}

function goToAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const host = parseInt(address.get("host"));
  go(parseInt(address.get("step")) || 0, host in sides[0].host_names ? host : sides[0].costliestHost);
}

function goToNextPenalty(direction) {
  const ahead = sides.flatMap((side) => side.losses).filter((loss) => (loss.step - now.step) * direction > 0);
  const [next] = ahead.sort((a, b) => (a.step - b.step) * direction || b.points - a.points);
  if (next) go(next.step, next.host);
}

function playOrPause() {
  if (now.player) now.player = clearInterval(now.player);
  else {
    if (now.step === lastStep) go(0);
    now.player = setInterval(() => (now.step < lastStep ? go(now.step + 1) : playOrPause()), STEP_MILLISECONDS);
  }
  byId("play").textContent = now.player ? "Pause" : "Play";
}

const now = { step: 0, host: NO_HOST };
const articles = document.querySelectorAll("article");
const sides = JSON.parse(byId("data").textContent).map((data, n) => new Side(data, articles[n]));
const lastStep = Math.max(...sides.map((side) => side.steps));
const curve = new Curve(byId("curve"));

byId("slider").max = lastStep;
byId("slider").oninput = (event) => go(event.target.valueAsNumber);
byId("play").onclick = playOrPause;
addEventListener("hashchange", goToAddress);
addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (event.shiftKey) goToNextPenalty(direction);
  else go(now.step + direction);
});
goToAddress();
