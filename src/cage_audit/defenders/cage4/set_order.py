"""The order of host names in a set on the paper's Python: 3.10, with PYTHONHASHSEED=0.

The paper's rule defenders break their last ties by it. Later Pythons hash text differently but lay
out sets in the same way, so hosts that carry the old hash fall into the old order.
"""

from collections.abc import Iterable
from functools import cache

from cage_audit.games.cage4.engine.layout import HOST_NAMES

_WORD = 2**64 - 1


class _Host(int):
    def __hash__(self) -> int:
        return text_hash(HOST_NAMES[self])


def union_order(first: Iterable[int], second: Iterable[int]) -> list[int]:
    """The order of `set(first) | set(second)`, were the hosts given by name."""
    return [int(host) for host in set(map(_Host, first)) | set(map(_Host, second))]


@cache
def text_hash(text: str) -> int:
    """SipHash-2-4 with a key of zero, as a signed number."""
    start = b"somepseudorandomlygeneratedbytes"
    state = [int.from_bytes(start[at : at + 8], "big") for at in range(0, len(start), 8)]
    data = text.encode("ascii") + bytes(7 - len(text) % 8) + bytes([len(text)])
    for at in range(0, len(data), 8):
        word = int.from_bytes(data[at : at + 8], "little")
        state[3] ^= word
        _mix(state, rounds=2)
        state[0] ^= word
    state[2] ^= 0xFF
    _mix(state, rounds=4)
    digest = state[0] ^ state[1] ^ state[2] ^ state[3]
    return digest - (digest >> 63 << 64)


def _mix(state: list[int], rounds: int) -> None:
    for total, other, turn, total_turn in rounds * (
        (0, 1, 13, 32),
        (2, 3, 16, 0),
        (0, 3, 21, 0),
        (2, 1, 17, 32),
    ):
        state[total] = (state[total] + state[other]) & _WORD
        state[other] = _rotate(state[other], turn) ^ state[total]
        state[total] = _rotate(state[total], total_turn)


def _rotate(word: int, bits: int) -> int:
    return (word << bits | word >> (64 - bits)) & _WORD
