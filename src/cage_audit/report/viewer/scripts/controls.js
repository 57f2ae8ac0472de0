// Ways to move through time: the slider, Play, the keys and the address.

const STEP_MILLISECONDS = 120;
const ADDRESS_MILLISECONDS = 350; // browsers limit how often the address may change

function connectSlider(slider, label, now) {
  slider.max = now.lastStep;
  slider.oninput = () => now.go(slider.valueAsNumber);
  now.follow(({ step, lastStep }) => {
    slider.value = step;
    label.replaceChildren(`Step ${step}`, hint(` / ${lastStep}`));
  });
}

function connectPlay(button, now) {
  let timer;
  button.onclick = () => {
    if (timer) timer = clearInterval(timer);
    else {
      if (now.step === now.lastStep) now.go(0);
      timer = setInterval(() => (now.step < now.lastStep ? now.go(now.step + 1) : button.click()), STEP_MILLISECONDS);
    }
    button.textContent = timer ? "Pause" : "Play";
  };
}

function connectKeys(episodes, now) {
  function goToNextPenalty(direction) {
    const ahead = episodes.flatMap((episode) => episode.losses).filter((loss) => (loss.step - now.step) * direction > 0);
    const [next] = ahead.sort((a, b) => (a.step - b.step) * direction || b.points - a.points);
    if (next) now.go(next.step, next.host);
  }

  addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.shiftKey) goToNextPenalty(direction);
    else now.go(now.step + direction);
  });
}

/** The address names the moment, so that it can be passed on. */
function connectAddress(episodes, now) {
  let timer;

  function write() {
    history.replaceState(null, "", `#${new URLSearchParams({ step: now.step, host: now.host })}`);
    timer = undefined;
  }

  function read(url) {
    const address = new URLSearchParams(new URL(url).hash.slice(1));
    const costliestHosts = costliest(episodes[0].losses, (loss) => loss.host).map(([host]) => host);
    const exists = (host) => episodes.some((episode) => episode.hosts.has(host));
    now.go(parseInt(address.get("step")) || 0, [address.get("host"), ...costliestHosts, ...episodes[0].hosts].find(exists));
  }

  now.follow(() => (timer ??= setTimeout(write, ADDRESS_MILLISECONDS)));
  addEventListener("hashchange", (event) => read(event.newURL)); // by now, write may have replaced it
  read(location.href);
}
