// Whether a text holds what a reader typed, however either writes its dashes and numbers.

const NUMBERED = /\b(?:table|figure|appendix) (?:\d+|[a-z]\b)/;
const TERMS = new RegExp(`${NUMBERED.source}|[^\\s,;:"'“”()\\[\\]=%]+`, "g");

const plain = (text) =>
  text.normalize("NFKC").toLowerCase()
    .replace(/[−\p{Dash}]/gu, "-")
    .replace(/\s+/g, " ")
    .replace(/(?<![\d.])\d{1,3}(,\d{3})+(?!\d)/g, (number) => number.replaceAll(",", ""));

/** Beyond `plain`: a decimal comma, a space between thousands, and "fig. 2". */
const asMeant = (typed) =>
  plain(typed.replace(/(?<=\d)[\u00a0\u2009\u202f](?=\d{3})/g, ""))
    .replace(/(?<=\d),(?=\d{1,2}(?!\d))/g, ".")
    .replace(/\b(tab|fig)(?:le|ure|\.)? ?(?=\d)/g, (_, kind) => (kind === "tab" ? "table " : "figure "));

function pattern(term) {
  // A number is matched from its first digit, and its decimals may be left out.
  if (/^-?\d*\.?\d+$/.test(term)) {
    const digits = term.replace(/(?<!\d)\./, "0.").replace(".", "\\.");
    return `${term[0] === "-" ? "(?<!\\w)" : "(?<!\\d\\.?)"}${digits}${term.includes(".") ? "" : "(?!\\d)"}`;
  }
  // F, N and R2 are names, and Table 3 is not Table 30.
  if (/^\w\w?$/.test(term) || term.includes(" ")) return `\\b${term}\\b`;
  return term.match(/[\p{L}\d]/gu)?.join("[-_./]?") ?? ""; // hmarl is H-MARL
}

/** A test of `plain` text, which passes if it holds every term. */
function searchFor(typed) {
  const terms = (asMeant(typed).match(TERMS) ?? []).map((term) => term.replace(/^\+|\.$/g, ""));
  const patterns = terms.map((term) => new RegExp(pattern(term), "u"));
  return (text) => patterns.every((each) => each.test(text));
}

