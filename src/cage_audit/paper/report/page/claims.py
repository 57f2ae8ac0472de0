"""The paper's claims, as the report's first screen gives them."""

from collections.abc import Mapping
from typing import NamedTuple

from cage_audit.paper.report.ledger.claims import (
    CLAIMS,
    EVALUATION_CLAIMS,
    Claim,
    counterexamples,
    outcome,
)
from cage_audit.paper.report.ledger.entries import Entry
from cage_audit.report.table import Table


class Checked(NamedTuple):
    claim: Claim
    outcome: str
    values: dict[str, str]  # a label for each id of the ledger, counterexamples first
    is_on_fresh_seeds: bool  # it is tested again on them
    is_about_pairs: bool  # of training runs, F and N
    on_more_pairs: str  # what those showed, if any have been trained


def checked_claims(ledger: Mapping[str, Entry], pairs: Mapping[str, Table]) -> list[Checked]:
    """`pairs` holds the tables of that annex, if it has any."""
    ours = {name: entry.ours for name, entry in ledger.items()}
    return [
        Checked(
            claim,
            outcome(claim, ours),
            counterexamples(claim, ours) | claim.values,
            claim in EVALUATION_CLAIMS,
            all(name.startswith("f-n-") for name in claim.values),
            _verdict_of(pairs) if pairs else "",
        )
        for claim in CLAIMS
    ]


def _verdict_of(pairs: Mapping[str, Table]) -> str:
    parts = (f"{row[0]}: {row[-1]}." for row in pairs["verdict"].rows if row[1] == "All")
    return f"On {len(pairs['runs'].rows)} seeds: {' '.join(parts)}"
