// The points lost so far, and under them each step's, as bars on an axis of their own.

const MARGINS = { wide: [66, 127], narrow: [46, 12] }; // the wide ones meet the slider's ends
const HEIGHTS = { caption: 18, curve: 84, bars: 32, steps: 18 };

/** Round numbers from `least` to `most`, about `count` of them. */
function ticks(least, most, count) {
  const unit = 10 ** Math.floor(Math.log10((most - least) / count));
  const gap = unit * [1, 2, 5, 10].find((times) => (most - least) / (unit * times) < count + 1);
  const first = Math.ceil(least / gap);
  return Array.from({ length: Math.floor(most / gap) - first + 1 }, (_, n) => (first + n) * gap);
}

/** The least and the most of `values`, and of zero. */
function extent(values) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), 0));
  return [least, least === most ? 1 : most];
}

class Curve {
  constructor(node, episodes, now) {
    Object.assign(this, { node, episodes, now });
    node.onpointerdown = (event) => this.goToCostliestNear(event);
    node.onpointermove = (event) => event.buttons === 1 && now.go(this.stepAt(event));
    now.follow(() => this.show());
    addEventListener("resize", () => this.draw());
    this.draw();
  }

  draw() {
    const width = Math.max(this.node.clientWidth, 200);
    const [left, right] = width > 600 ? MARGINS.wide : MARGINS.narrow;
    Object.assign(this, { left, width: width - left - right, bottom: 0 });
    this.node.replaceChildren();
    this.drawTotals();
    this.drawBars();
    for (const step of ticks(0, this.now.lastStep, width / 130).filter(Number.isInteger)) {
      this.add("text", { class: "step", x: this.x(step), y: this.bottom + 14 }, step);
    }
    this.cursor = this.add("line", { class: "cursor", y1: HEIGHTS.caption, y2: this.bottom });
    this.dots = this.episodes.map((_, n) => this.add("circle", { class: `side${n}`, r: 4.5 }));
    this.node.style.height = `${this.bottom + HEIGHTS.steps}px`;
    this.show();
  }

  add(...element) {
    return this.node.appendChild(svg(...element));
  }

  x(step) {
    return this.left + (this.width * step) / this.now.lastStep;
  }

  /** Add a plot under the last, and return the function that places a value on it. */
  addPlot(caption, height, [least, most], levels, headroom = 4) {
    const top = this.bottom + HEIGHTS.caption;
    const y = (value) => top + height - ((height - headroom) * (value - least)) / (most - least);
    this.bottom = top + height;
    this.add("text", { x: this.left, y: top - 4 }, caption);
    this.add("rect", { class: "plot", x: this.left, y: top, width: this.width, height });
    for (const level of levels) {
      this.add("line", { class: "grid", x1: this.left, x2: this.left + this.width, y1: y(level), y2: y(level) });
      this.add("text", { class: "level", x: this.left - 6, y: y(level) }, number(level));
    }
    return y;
  }

  drawTotals() {
    const range = extent(this.episodes.flatMap((episode) => episode.lostBy));
    this.y = this.addPlot("Points lost so far", HEIGHTS.curve, range, ticks(...range, 3), HEIGHTS.caption); // room for the phases' names
    // Episodes of two lengths have their phases at different steps. Each step's panel names its own.
    const [{ phases }, ...others] = this.episodes;
    for (const [first, name] of others.every((other) => `${other.phases}` === `${phases}`) ? phases : []) {
      this.add("line", { class: "phase", x1: this.x(first - 1), x2: this.x(first - 1), y1: HEIGHTS.caption, y2: this.bottom });
      this.add("text", { x: this.x(first - 1) + 4, y: HEIGHTS.caption + 13 }, name);
    }
    this.episodes.forEach(({ lostBy }, n) => {
      this.add("polyline", { class: `total side${n}`, points: lostBy.map((points, step) => `${this.x(step)},${this.y(points)}`).join(" ") });
    });
  }

  drawBars() {
    const range = extent(this.episodes.flatMap((episode) => [...episode.lossesByStep.values()].map(total)));
    const barWidth = Math.max(1, Math.min(6, (0.7 * this.width) / this.now.lastStep));
    this.episodes.forEach(({ title, lossesByStep }, n) => {
      const y = this.addPlot(`In each step${this.episodes[1] ? `: ${title}` : ""}`, HEIGHTS.bars, range, range);
      const bars = [...lossesByStep].map(([step, losses]) => `M${this.x(step)} ${y(0)}V${y(total(losses))}`);
      this.add("path", { class: `bars side${n}`, d: bars.join(""), "stroke-width": barWidth });
    });
  }

  show() {
    const { step } = this.now;
    fill(this.cursor, { x1: this.x(step), x2: this.x(step) });
    this.episodes.forEach(({ steps, lostBy }, n) => {
      fill(this.dots[n], { cx: this.x(Math.min(step, steps)), cy: this.y(lostBy[Math.min(step, steps)]) });
    });
  }

  stepAt(event) {
    return Math.round((this.now.lastStep * (event.clientX - this.node.getBoundingClientRect().left - this.left)) / this.width);
  }

  /** A bar is too thin to hit, so a click takes the tallest within a few pixels. */
  goToCostliestNear(event) {
    const step = this.stepAt(event);
    const near = this.episodes.flatMap((episode) => [...episode.lossesByStep]).filter(([at]) => Math.abs(this.x(at) - this.x(step)) <= 4);
    near.sort(([at, a], [other, b]) => total(b) - total(a) || Math.abs(at - step) - Math.abs(other - step));
    const [at, [largest]] = near[0] ?? [step, []];
    this.now.go(at, largest?.host);
  }
}

