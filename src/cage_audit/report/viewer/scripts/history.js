// The chosen host from start to end: as lanes, and as a list.

const stepsFrom = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

class HostHistory {
  constructor(node, episode, now) {
    const [title, , lanes, list] = node.children;
    Object.assign(this, { title, lanes, list, episode, now });
    now.follow(() => this.show());
  }

  /** All that the episode holds about one host. */
  gather(host) {
    const { access, marks, actions, losses, steps } = this.episode;
    const held = (mark) => mark.track.runs(host, steps).filter(([, , holds]) => holds);
    return {
      access: access.runs(host, steps),
      sightings: marks.flatMap((mark) => held(mark).map(([from, to]) => ({ ...mark, from, to }))),
      actions: actions.filter((action) => action.host === host),
      losses: losses.filter((loss) => loss.host === host),
    };
  }

  drawLanes({ access, sightings, actions, losses }) {
    const seen = (lasts) => sightings.filter((each) => each.lasts === lasts).map((each) => [each.from, each.to, `seen${each.weight}`]).reverse();
    const acts = (team) => actions.filter((a) => a.isRed === (team === "red") && !a.isDropped).map((a) => [a.step, a.end, team]);
    const lanes = {
      Truth: access.filter(([, , level]) => level).map(([from, to, level]) => [from, to, `access${level}`]),
      Seen: seen(false),
      Remembered: seen(true),
      Blue: acts("blue"),
      Red: acts("red"),
      Lost: losses.map(({ step }) => [step, step, ""]),
    };
    setChildren(this.lanes, Object.entries(lanes).flatMap(([name, runs]) => [hint(name), this.lane(runs)]));
  }

  lane(runs) {
    const width = this.now.lastStep + 1;
    const lane = svg("svg", { viewBox: `0 0 ${width} 1`, preserveAspectRatio: "none" });
    const bars = runs.map(([from, to, kind]) => svg("rect", { x: from, width: to - from + 1, height: 1, class: kind }));
    setChildren(lane, [...bars, svg("line", { class: "cursor", y2: 1 })]);
    lane.onclick = (event) => this.now.go(Math.floor((width * (event.clientX - lane.getBoundingClientRect().left)) / lane.clientWidth));
    return lane;
  }

  drawList({ access, sightings, actions, losses }) {
    const sighted = ({ from, to, lasts, meaning }) =>
      lasts ? [[from, `Blue remembers: ${meaning}`]] : stepsFrom(from, to).map((step) => [step, `Blue sees: ${meaning}`]);
    const told = [
      ...actions.map((a) => [Math.min(a.end, this.episode.steps), `${a.agent}: ${a.verb}`, a.end > this.episode.steps ? "unfinished" : a.note]),
      ...access.map(([step, , level]) => [step, level ? `Red holds: ${ACCESS[level][1]}` : "Red is out"]),
      ...sightings.flatMap(sighted),
      ...losses.map((loss) => [loss.step, loss.cause, lost(loss.points)]),
    ];
    told.sort(([a], [b]) => a - b);
    this.rows = told.map(([step, text, note = ""]) => [step, row({ onclick: () => this.now.go(step) }, step, `${text} `, hint(note))]);
    setChildren(this.list, this.rows.map(([, line]) => line));
  }

  show() {
    const { episode, list, now: { step, host } } = this;
    if (host !== this.host) {
      const gathered = this.gather(host);
      Object.assign(this, { host, cost: total(gathered.losses) });
      this.drawLanes(gathered);
      this.drawList(gathered);
    }
    const state = `${step > episode.steps ? "At its end" : "Now"}: ${episode.describe(Math.min(step, episode.steps), host)}`;
    const summary = episode.hosts.has(host) ? `${lost(this.cost)} over the episode. ${state}` : "is not in this network.";
    this.title.replaceChildren(`${host} `, hint(summary));
    for (const cursor of this.lanes.querySelectorAll(".cursor")) fill(cursor, { x1: step + 0.5, x2: step + 0.5 });
    for (const [when, line] of this.rows) line.classList.toggle("current", when === step);
    const [, latest] = this.rows.findLast(([when]) => when <= step) ?? this.rows[0] ?? [];
    if (latest && !list.matches(":hover, :has(:focus-visible)")) list.scrollTop = latest.offsetTop - list.clientHeight / 2;
  }
}

