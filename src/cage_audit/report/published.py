"""The paper's own values, which appear only as a comparison."""

import csv
from functools import cache
from typing import NamedTuple

from cage_audit.files import project_file


class Published(NamedTuple):
    """As printed, so that the number of digits is kept. A missing end is empty."""

    value: str
    low: str
    high: str


@cache
def published_values() -> dict[str, Published]:
    with project_file("config/published.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        return {row["id"]: Published(row["value"], row["low"], row["high"]) for row in rows}
