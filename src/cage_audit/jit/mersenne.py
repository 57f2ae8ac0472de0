"""The Mersenne Twister, and the draws that Python's `random` makes from it."""

import random
from array import array
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from cage_audit.jit import compiled, inlined, kernel, machine_code

Twister: TypeAlias = Any

WORDS, _LAG = 624, 397
# `tops` holds the top four bits of each tempered word, which is all that a short shuffle reads.
TWISTER = np.dtype([("position", "u4"), ("words", "u4", WORDS), ("tops", "u1", WORDS)], align=True)
# By a word's top four bits: a bit for each count below 16 whose `randrange` accepts the word.
_ACCEPTED_BY = np.array(
    [sum(1 << n for n in range(1, 16) if top >> 4 - n.bit_length() < n) for top in range(16)]
)


def from_python(generator: Any) -> np.void:
    """The stream that a `random.Random`, or the module itself, would go on with."""
    twisters = np.empty(1, TWISTER)
    _load(twisters, np.frombuffer(array("I", generator.getstate()[1]), np.uint32))
    return twisters[0]


def to_python(twister: Twister, generator: Any) -> None:
    """Make `generator` go on from where `twister` is."""
    version, _, spare_normal = generator.getstate()
    words = (*twister["words"].tolist(), int(twister["position"]))
    generator.setstate((version, words, spare_normal))


def seeded(seed: int | None) -> np.void:
    """The stream of `random.seed(seed)`."""
    return from_python(random.Random(seed))


@inlined
def _twisted(word: Any, following: Any, lagged: Any) -> Any:
    joined = np.uint32((word & 0x80000000) | (following & 0x7FFFFFFF))
    return lagged ^ (joined >> 1) ^ (joined & 1) * 0x9908B0DF


@compiled
def twist(words: NDArray[np.uint32]) -> None:
    """Make the next 624 words. Written without a modulus, the loops vectorise."""
    for index in range(WORDS - _LAG):
        words[index] = _twisted(words[index], words[index + 1], words[index + _LAG])
    for index in range(_LAG - 1):
        at = index + WORDS - _LAG
        words[at] = _twisted(words[at], words[at + 1], words[index])
    words[WORDS - 1] = _twisted(words[WORDS - 1], words[0], words[_LAG - 1])


@compiled
def _fill_tops(twister: Twister) -> None:
    for index in range(WORDS):
        twister.tops[index] = tempered(twister.words[index]) >> 28


@kernel
def _load(twisters: NDArray, state: NDArray) -> None:
    """Python lists the words, and then the position."""
    for index in range(WORDS):
        twisters[0].words[index] = state[index]
    twisters[0].position = state[WORDS]
    _fill_tops(twisters[0])


@inlined
def _refill(twister: Twister) -> Any:
    """The position of the next word, after making more if none is left."""
    if twister.position == WORDS:
        twist(twister.words)
        _fill_tops(twister)
        twister.position = 0
    return np.uint64(twister.position)


@inlined
def tempered(stored: Any) -> int:
    word = np.uint32(stored ^ stored >> 11)
    word = np.uint32(word ^ (word << 7) & 0x9D2C5680)
    word = np.uint32(word ^ (word << 15) & 0xEFC60000)
    return np.int64(word ^ word >> 18)  # type: ignore[return-value]


@inlined
def next_word(twister: Twister) -> int:
    at = _refill(twister)
    twister.position += 1
    return tempered(twister.words[at])


@machine_code
def leading_zeros(_typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@inlined
def _bits_for(twister: Twister, count: int) -> int:
    """`getrandbits(count.bit_length())`."""
    return next_word(twister) >> (leading_zeros(count) - 32)


@inlined
def below(twister: Twister, count: int) -> int:
    """`randrange(count)`, or the index that `choice` takes. One option still costs draws."""
    while True:
        drawn = _bits_for(twister, count)
        if drawn < count:
            return drawn


@inlined
def uniform(twister: Twister) -> float:
    """`random()`."""
    high = next_word(twister) >> 5
    return (high * 2**26 + (next_word(twister) >> 6)) * 2.0**-53


@compiled
def shuffled(twister: Twister, items: int, count: int) -> int:
    """`shuffle` of at most 15 items, which are the hexadecimal digits of `items`, lowest first."""
    while count > 1:
        at = _refill(twister)
        while count > 1 and at < WORDS:
            top = np.int64(twister.tops[at])
            # A rejected draw swaps the last item with itself, which spares a branch.
            last, other = 4 * (count - 1), 4 * min(top >> leading_zeros(count) - 60, count - 1)
            change = (items >> last ^ items >> other) & 15
            items ^= change << last | change << other
            count, at = count - (_ACCEPTED_BY[top] >> count & 1), at + np.uint64(1)
        twister.position = at
    return items


@compiled
def skip_shuffle(twister: Twister, count: int) -> None:
    """Make the draws of `shuffle` on at most 15 items, and discard the order."""
    while count > 1:
        at = _refill(twister)
        while count > 1 and at < WORDS:
            count -= _ACCEPTED_BY[twister.tops[at]] >> count & 1
            at += np.uint64(1)
        twister.position = at
