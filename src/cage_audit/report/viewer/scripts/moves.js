// One step: what each agent is doing, and what it cost.

function showMoves(node, episode, step, visit) {
  const [title, agents, penalties] = node.children;
  const [actions, losses] = [episode.actionsAt(step), episode.lossesAt(step)];

  function move({ step: first, end, verb, host, note, isDropped }) {
    const progress = end === first ? "" : step === end ? "done" : `due at step ${end}`;
    const what = html(isDropped ? "s" : "span", {}, `${verb} ${host}`.trim());
    const attributes = { class: isDropped ? "dropped" : "", onclick: () => visit(step, host) };
    return html("button", attributes, what, " ", hint([note, progress].filter(Boolean).join(", ")));
  }

  function line(agent) {
    const own = actions.filter((action) => action.agent === agent).map(move);
    const team = episode.red.includes(agent) ? "red" : "blue";
    return [html("b", { class: team }, agent), html("span", {}, ...(own.length ? own : [hint("–")]))];
  }

  const cost = losses.length ? `${lost(total(losses))} in all` : "no points lost";
  if (step > episode.steps) title.replaceChildren(`It ended at step ${episode.steps}`);
  else title.replaceChildren(step ? `Step ${step}: ${cost} ` : "The start", hint(episode.phaseAt(step) ?? ""));
  setChildren(agents, [...episode.blue, ...episode.red].flatMap(line));
  setChildren(penalties, losses.map(({ points, cause, host }) => row({ onclick: () => visit(step, host) }, lost(points), `${cause} `, hint(host))));
}

