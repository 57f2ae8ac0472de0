"""Reading a trace back, a few episodes at a time. A damaged one is refused by name."""

import json
from collections import namedtuple
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pydantic import ValidationError

from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch, Episode
from cage_audit.core.versions import check_version
from cage_audit.traces import upgrades
from cage_audit.traces.schema import (
    FOOTER_KEY,
    FORMAT_VERSION,
    HEADER_KEY,
    OLDEST_VERSION,
    checked_header,
)


class TraceError(InputError):
    pass


class Trace:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise TraceError(f"The trace {path} does not exist. Play its arm first.")
        try:
            self._file = pq.ParquetFile(path, page_checksum_verification=True)
            metadata = self._file.metadata.metadata or {}
            header = json.loads(metadata[HEADER_KEY.encode()])
            check_version(header["version"], FORMAT_VERSION, path, "trace", OLDEST_VERSION)
            self.header: Any = checked_header(upgrades.header(header))
            footer = json.loads(metadata[FOOTER_KEY.encode()])
            self.episodes = [Episode(**entry) for entry in footer["episodes"]]
            steps = sum(episode.steps_run for episode in self.episodes)
            whole = footer["complete"] and steps == self._file.metadata.num_rows
        except (
            pa.ArrowException,
            OSError,
            KeyError,
            TypeError,
            json.JSONDecodeError,
            ValidationError,
        ):
            whole = False
        if not whole:
            raise self._damaged()

    @property
    def game(self) -> str:
        return self.header["arm"]["game"]

    def __iter__(self) -> Iterator[Batch]:
        for group in range(self._file.num_row_groups):
            try:
                table = self._file.read_row_group(group, use_threads=False)
                numbers = table["episode"].to_numpy()
                episodes = self.episodes[numbers[0] : numbers[-1] + 1]
                steps = _steps(table, len(episodes), self.header)
            except (pa.ArrowException, OSError, KeyError, ValueError, IndexError):
                raise self._damaged() from None
            totals = (steps.reward * steps.scored).sum(axis=1)
            if not np.allclose(totals, [each.total for each in episodes], rtol=1e-12, atol=1e-6):
                raise self._damaged()
            yield Batch(episodes, steps)

    def _damaged(self) -> TraceError:
        return TraceError(f"{self.path} is cut off, damaged or not a trace. Play its arm again.")


def _steps(table: pa.Table, episodes: int, header: dict[str, Any]) -> Any:
    columns = {}
    for name in table.column_names[2:]:  # after the episode and the step
        array = _array(table[name].combine_chunks(), len(header["host_names"]))
        columns[name] = array.reshape(episodes, -1, *array.shape[1:])
    columns = upgrades.columns(columns, header["version"])
    return namedtuple("Steps", columns)(**columns)


def _array(column: pa.Array, hosts: int) -> NDArray:
    if pa.types.is_fixed_size_list(column.type):
        inner = _array(column.flatten(), hosts)
        return inner.reshape(len(column), -1, *inner.shape[1:])
    if pa.types.is_list(column.type):
        flags = np.zeros((len(column), hosts), bool)
        flags[column.value_parent_indices().to_numpy(), column.flatten().to_numpy()] = True
        return flags
    return column.to_numpy(zero_copy_only=False)
