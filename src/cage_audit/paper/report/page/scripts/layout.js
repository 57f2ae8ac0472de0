// What the style sheets cannot measure for themselves.

function watchLayout() {
  const measureBar = () => document.documentElement.style.setProperty("--bar", `${byId("bar").offsetHeight}px`);
  new ResizeObserver(measureBar).observe(byId("bar"));
  measureBar();

  // A table's headings can follow the page only if it needs no scroll bar of its own.
  const frames = new ResizeObserver((changes) => {
    const mark = ({ target }) => target.classList.toggle("fits", target.firstElementChild.scrollWidth <= target.clientWidth);
    requestAnimationFrame(() => changes.forEach(mark));
  });
  for (const frame of document.querySelectorAll(".wide:has(> table)")) frames.observe(frame);
}

