// Where the episode's points went: by cause, by step and by host.

const STEPS_LISTED = 5;

function drawLedger(node, episode, now, visit) {
  const whole = episode.lostBy.at(-1);

  function line([name, losses]) {
    const onclick = () => {
      const { step, host } = losses.find((loss) => loss.step > now.step) ?? losses[0];
      visit(step, host);
    };
    const attributes = { class: "row share", style: `--share: ${(100 * total(losses)) / whole}%`, title: "Go to the next one", onclick };
    return row(attributes, lost(total(losses)), `${name} `, hint(`×${number(losses.length)}`));
  }

  function stepLine([step, losses]) {
    const [largest] = episode.lossesAt(step);
    return row({ onclick: () => visit(step, largest.host) }, lost(total(losses)), `Step ${step} `, hint(largest.host));
  }

  const lists = {
    causes: costliest(episode.losses, (loss) => loss.cause).map(line),
    steps: costliest(episode.losses, (loss) => loss.step).slice(0, STEPS_LISTED).map(stepLine),
    places: costliest(episode.losses.filter((loss) => loss.host), (loss) => loss.host).map(line),
  };
  for (const [name, lines] of Object.entries(lists)) setChildren(node.querySelector(`.${name}`), lines.length ? lines : [hint("None.")]);
}

