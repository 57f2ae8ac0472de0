// The ledger's filter. The address holds it, so that Back, a reload and a link all agree with the rows.

const byId = (id) => document.getElementById(id);

class Ledger {
  constructor(form) {
    this.form = form;
    this.groups = [...document.querySelectorAll(".group")].map((group) => [group, [...group.querySelectorAll("tbody tr")]]);
    const textOf = (group, row) => plain(`${group.dataset.title} ${row.innerHTML.replace(/<[^>]*>/g, " ")}`);
    this.texts = new Map(this.groups.flatMap(([group, rows]) => rows.map((row) => [row, textOf(group, row)])));
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = () => {
      const asked = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
      history.replaceState(history.state, "", `#ledger?${asked}`);
      this.filter();
    };
  }

  /** `query` is what follows the question mark in the address. */
  ask(query) {
    const asked = new URLSearchParams(query);
    for (const name of ["find", "verdict"]) this.form[name].value = asked.get(name) ?? "";
    this.filter();
  }

  filter() {
    const [typed, verdict] = [this.form.find.value.trim(), this.form.verdict.value];
    const [matches, isFiltered] = [searchFor(typed), Boolean(typed || verdict)];
    let shown = 0;
    for (const [group, rows] of this.groups) {
      for (const row of rows) row.hidden = !((!verdict || row.dataset.verdict === verdict) && matches(this.texts.get(row)));
      const count = rows.filter((row) => !row.hidden).length;
      group.hidden = count === 0;
      if (isFiltered || this.wasFiltered) group.open = isFiltered;
      shown += count;
    }
    this.wasFiltered = isFiltered;
    byId("shown").value = `${shown} of ${this.texts.size}`;
    byId("unnumbered").hidden = !NUMBERED.test(asMeant(typed));
  }
}

