// Putting the page together: an article for each episode, and the parts that they share.

/** Once a host is picked, its history stays in view until it is sent back. */
const dock = (isDocked) => document.body.classList.toggle("docked", isDocked);

function drawArticle(article, episode, now) {
  const part = (name) => article.querySelector(`.${name}`);

  function visit(step, host) {
    now.go(step, host);
    network.tiles.get(host)?.scrollIntoView({ block: "nearest" });
  }

  const network = new Network(part("network"), episode, now, (step, host) => {
    dock(true);
    visit(step, host);
  });
  new HostHistory(part("history"), episode, now);
  drawLedger(part("ledger"), episode, now, visit);
  part("undock").onclick = () => dock(false);
  now.follow(({ step }) => {
    const isOver = step > episode.steps;
    const words = isOver ? ` when it ended, at step ${episode.steps}` : ` so far, of ${lost(-episode.score)}`;
    article.classList.toggle("over", isOver);
    part("score").replaceChildren(html("b", {}, lost(episode.lostBy[Math.min(step, episode.steps)])), words);
    showMoves(part("moves"), episode, step, visit);
  });
}

const episodes = JSON.parse(byId("data").textContent).map((data) => new Episode(data));
const now = new Moment(Math.max(...episodes.map((episode) => episode.steps)));

document.querySelectorAll("article").forEach((article, n) => drawArticle(article, episodes[n], now));
new Curve(byId("curve"), episodes, now);
connectSlider(byId("slider"), byId("now"), now);
connectPlay(byId("play"), now);
connectKeys(episodes, now);
connectAddress(episodes, now);
addEventListener("keydown", (event) => event.key === "Escape" && dock(false));
