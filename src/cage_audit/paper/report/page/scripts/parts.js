// The page shows one part at a time: the one that holds what the address names.

function showAddress(ledger) {
  const [id, query] = location.hash.slice(1).split("?");
  const parts = [...document.querySelectorAll("main > section")];
  const part = parts.find((each) => each.contains(byId(id))) ?? parts[0];
  const target = part.contains(byId(id)) ? byId(id) : part;
  for (const each of parts) each.hidden = each !== part;
  if (part.contains(ledger.form)) ledger.ask(query);
  target.closest("details")?.setAttribute("open", "");

  byId("menu").togglePopover(false);
  for (const link of byId("menu").children) link.ariaCurrent = link.hash === `#${part.id}` ? "page" : null;
  byId("menu-button").textContent = `☰ ${byId("menu").querySelector("[aria-current]").textContent}`;

  // Back and a reload return to where the reader was, which the browser remembers.
  if (history.state?.wasShown) return;
  history.replaceState({ wasShown: true }, "");
  target.scrollIntoView();
}

