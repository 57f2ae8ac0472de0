// The data that `packing.py` writes. `games/story.py` says what it means.
// Here a host is known by its name, which holds across two different networks.

const ACCESS = [["", "clean"], ["u", "user shell"], ["R", "root"]];

const total = (losses) => Math.round(1e6 * losses.reduce((sum, loss) => sum + loss.points, 0)) / 1e6;
const costliest = (losses, keyOf) => [...Map.groupBy(losses, keyOf)].sort(([, a], [, b]) => total(b) - total(a));

/** A value for each step and place, kept as its changes. */
class Track {
  constructor(changes, names) {
    this.changes = Map.groupBy(changes, ([, place]) => names?.[place] ?? place);
  }

  at(step, place) {
    return this.changes.get(place)?.findLast(([from]) => from <= step)?.[2] ?? 0;
  }

  /** First step, last step and value of each stretch in which the value stays the same. */
  runs(place, lastStep) {
    const changes = this.changes.get(place) ?? [];
    return changes.map(([from, , value], n) => [from, (changes[n + 1]?.[0] ?? lastStep + 1) - 1, value]);
  }
}

class Episode {
  constructor({ words, hostNames, ...data }) {
    Object.assign(this, data);
    const nameOf = (host) => hostNames[host] ?? "";
    this.zones = data.zones.map(([name, hosts, note]) => ({ name, note, hosts: hosts.map(([n, label]) => [nameOf(n), label]) }));
    this.hosts = new Set(this.zones.flatMap((zone) => zone.hosts.map(([host]) => host)));
    this.access = new Track(data.access, hostNames);
    this.marks = data.marks.map(({ changes, ...mark }) => ({ ...mark, track: new Track(changes, hostNames) }));
    this.decoys = data.decoys.map(([kind, changes]) => [kind, new Track(changes, hostNames)]);
    this.blocks = data.blocks && new Track(data.blocks);
    this.actions = data.actions.map(([step, agent, verb, host, note, isDropped, delay]) => ({
      step, end: step + delay, isDropped, host: nameOf(host),
      agent: words[agent], verb: words[verb], note: words[note], isRed: data.red.includes(words[agent]),
    }));
    this.losses = data.losses.map(([step, cause, host, points]) => ({ step, points, host: nameOf(host), cause: words[cause] }));
    this.lossesByStep = Map.groupBy(this.losses.toSorted((a, b) => b.points - a.points), (loss) => loss.step);
    this.lostBy = [0];
    for (let step = 1; step <= this.steps; step++) {
      this.lostBy.push(total([{ points: this.lostBy.at(-1) }, ...this.lossesAt(step)]));
    }
  }

  /** The largest comes first. */
  lossesAt(step) {
    return this.lossesByStep.get(step) ?? [];
  }

  /** Those that are under way. After the end there are none. */
  actionsAt(step) {
    return this.actions.filter((action) => action.step <= step && step <= Math.min(action.end, this.steps));
  }

  marksAt(step, host) {
    return this.marks.filter((mark) => mark.track.at(step, host));
  }

  /** The kind of each decoy on the host, which is empty where the trace does not say. */
  decoysAt(step, host) {
    return this.decoys.flatMap(([kind, track]) => Array(track.at(step, host)).fill(kind));
  }

  /** The names of the zones whose traffic this one blocks. */
  blockedAt(step, zone) {
    return this.zones.filter((_, other) => this.blocks.at(step, zone * this.zones.length + other)).map(({ name }) => name);
  }

  phaseAt(step) {
    return this.phases.findLast(([first]) => first <= step)?.[1];
  }

  /** In sentences: what red holds on the host, what blue has seen there, and its decoys. */
  describe(step, host) {
    const seen = this.marksAt(step, host).map((mark) => mark.meaning).join("; ") || "nothing";
    const decoys = this.decoysAt(step, host);
    const listed = decoys.length ? ` Decoys: ${decoys[0] ? decoys.join(", ") : decoys.length}.` : "";
    return `${ACCESS[this.access.at(step, host)][1]}. Blue has seen: ${seen}.${listed}`;
  }
}

