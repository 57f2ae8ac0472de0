const ledger = new Ledger(byId("filter"));

watchLayout();
showAddress(ledger);
addEventListener("popstate", () => showAddress(ledger));
byId("slide")?.addEventListener("input", ({ target }) => {
  byId("steps").viewBox.baseVal.x = 20 * target.value;
});
