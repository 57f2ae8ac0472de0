/** The step and the host on show. Every part of the page follows it. */
class Moment {
  step = 0;
  host = "";
  followers = [];

  constructor(lastStep) {
    this.lastStep = lastStep;
  }

  /** With no host, it stays on the same one. */
  go(step, host) {
    this.step = Math.max(0, Math.min(this.lastStep, step));
    this.host = host || this.host;
    for (const show of this.followers) show(this);
  }

  follow(show) {
    this.followers.push(show);
  }
}

