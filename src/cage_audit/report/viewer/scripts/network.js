// The hosts, zone by zone. Each is a tile: the truth on the left, and what blue has seen on the right.

const FEW_HOSTS = 20; // up to this many, tiles are drawn large
const LONGEST_CODE = 3; // a longer label is a name, and decides the width of the tiles

class Network {
  tiles = new Map();

  constructor(node, episode, now, visit) {
    this.episode = episode;
    const longest = Math.max(...episode.zones.flatMap((zone) => zone.hosts.map(([, label]) => label.length)));
    node.classList.toggle("named", longest > LONGEST_CODE);
    node.classList.toggle("few", episode.hosts.size <= FEW_HOSTS);
    node.style.setProperty("--letters", longest);
    this.cards = episode.zones.map(({ name, note, hosts }) => {
      const tiles = hosts.map(([host, label]) => this.addTile(host, label, () => visit(now.step, host)));
      const parts = [html("h3", {}, name, hint(note)), html("div", { class: "tiles" }, ...tiles)];
      if (episode.blocks) parts.push(html("p", { class: "blocks" }));
      return html("div", { class: "zone panel", style: `--hosts: ${hosts.length}` }, ...parts);
    });
    node.append(...this.cards.filter((card) => card.querySelector(".tile")));
    now.follow((now) => this.show(now));
  }

  addTile(host, label, onclick) {
    const halves = html("span", { class: "halves" }, ...["half", "half", "points"].map((kind) => html("i", { class: kind })));
    const caption = html("span", { class: "caption" }, html("span", { class: "label" }, label), html("i", { class: "decoys" }));
    this.tiles.set(host, html("button", { class: "tile", onclick }, halves, caption));
    return this.tiles.get(host);
  }

  /** After the end, the hosts stay as they were left, and nothing more happens to them. */
  show(now) {
    const { episode } = this;
    const step = Math.min(now.step, episode.steps);
    const actions = episode.actionsAt(now.step).filter((action) => !action.isDropped);
    for (const [host, tile] of this.tiles) {
      const here = (each) => each.host === host;
      this.showState(tile, host, step);
      this.showEvents(tile, actions.filter(here), total(episode.lossesAt(now.step).filter(here)));
      tile.ariaPressed = host === now.host;
    }
    for (const [zone, card] of episode.blocks ? this.cards.entries() : []) {
      const blocked = episode.blockedAt(step, zone);
      card.classList.toggle("blocking", blocked.length > 0);
      card.lastChild.textContent = blocked.length ? `Blocks ${blocked.join(", ")}` : "";
    }
  }

  /** The glyph is the first mark's and the shade the heaviest's, so that neither hides the other. */
  showState(tile, host, step) {
    const [truth, seen, , decoys] = tile.querySelectorAll("i");
    const [access, marks] = [this.episode.access.at(step, host), this.episode.marksAt(step, host)];
    const weight = Math.max(0, ...marks.map((mark) => mark.weight));
    Object.assign(truth, { className: `half access${access}`, textContent: ACCESS[access][0] });
    Object.assign(seen, { className: `half seen${weight}`, textContent: marks[0]?.glyph ?? "" });
    decoys.textContent = this.episode.decoysAt(step, host).length || "";
    tile.title = tile.ariaLabel = `${host}: ${this.episode.describe(step, host)}`;
  }

  showEvents(tile, actions, points) {
    tile.querySelector(".points").textContent = points ? lost(points) : "";
    tile.firstChild.classList.toggle("blue-acts", actions.some((action) => !action.isRed));
    tile.firstChild.classList.toggle("red-acts", actions.some((action) => action.isRed));
  }
}

