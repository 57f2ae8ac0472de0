"""A hash table that lives in a record."""

from typing import Any

from numba import uint64

from cage_audit.jit import compiled, inlined
from cage_audit.jit.records import Record, record

ENTRY = record(("key", "u8"), ("value", "i8"))


@inlined
def scramble(value: Any) -> Any:
    """SplitMix64's mixing step."""
    mixed = uint64(value) + uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> uint64(27)) * uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> uint64(31)


@compiled
def entry_for(table: Record, key: Any) -> Record:
    """The entry that holds a scrambled key, or else a free one, whose key is 0.

    The table's size is a power of two, and its owner never fills it.
    """
    mask = uint64(len(table) - 1)
    place = key & mask
    while table[place].key != key and table[place].key != 0:
        place = (place + uint64(1)) & mask
    return table[place]


@compiled
def clear(table: Record) -> None:
    for entry in table:
        entry.key = entry.value = 0
