"""numpy's PCG64 generator and the draws that CybORG makes from it."""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types, uint64
from numpy.typing import NDArray

from cage_audit.jit import compiled, inlined, machine_code

Stream: TypeAlias = Any
STREAM = np.dtype(
    [
        ("high", "u8"),
        ("low", "u8"),
        ("increment_high", "u8"),
        ("increment_low", "u8"),
        ("spare", "u8"),  # numpy keeps the upper half of a word for the next 32-bit draw
        ("has_spare", "?"),
    ],
    align=True,
)

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_LOW_HALF = 0xFFFFFFFF


def seeded(seed: int | None) -> NDArray[np.void]:
    """The stream of `numpy.random.default_rng(seed)`."""
    start = np.random.PCG64(seed).state["state"]
    return np.array((*divmod(start["state"], 2**64), *divmod(start["inc"], 2**64), 0, 0), STREAM)


@machine_code
def _advance(_typing: Any, high: Any, low: Any, increment_high: Any, increment_low: Any) -> Any:
    """state * multiplier + increment in 128 bits, for which Numba has no type."""

    def generate(context: Any, builder: Any, signature: Any, halves: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)

        def join(upper: Any, lower: Any) -> Any:
            shifted = builder.shl(builder.zext(upper, wide), wide(64))
            return builder.or_(shifted, builder.zext(lower, wide))

        state = builder.add(builder.mul(join(*halves[:2]), wide(_MULTIPLIER)), join(*halves[2:]))
        split = builder.trunc(builder.lshr(state, wide(64)), narrow), builder.trunc(state, narrow)
        return context.make_tuple(builder, signature.return_type, split)

    return types.UniTuple(uint64, 2)(uint64, uint64, uint64, uint64), generate


@inlined
def _word(stream: Stream) -> Any:
    high, low = _advance(stream.high, stream.low, stream.increment_high, stream.increment_low)
    stream.high, stream.low = high, low
    folded, turn = high ^ low, high >> uint64(58)
    return (folded >> turn) | (folded << (-turn & uint64(63)))


@inlined
def _half_word(stream: Stream) -> int:
    if stream.has_spare:
        stream.has_spare = False
        return np.int64(stream.spare)  # type: ignore[return-value]
    word = _word(stream)
    stream.spare, stream.has_spare = word >> uint64(32), True
    return np.int64(word & uint64(_LOW_HALF))  # type: ignore[return-value]


@inlined
def uniform(stream: Stream) -> float:
    """`Generator.random()`."""
    return np.int64(_word(stream) >> uint64(11)) * 2.0**-53


@inlined
def below(stream: Stream, count: int) -> int:
    """`Generator.integers(count)`, or the index that `choice` takes. One option costs no draw."""
    if count == 1:
        return 0
    scaled = _half_word(stream) * count
    if scaled & _LOW_HALF < count:
        scaled = _unbiased(stream, count, scaled)
    return scaled >> 32


@compiled
def _unbiased(stream: Stream, count: int, scaled: int) -> int:
    while scaled & _LOW_HALF < 2**32 % count:
        scaled = _half_word(stream) * count
    return scaled


@compiled
def weighted(stream: Stream, weights: NDArray[np.float64]) -> int:
    """`Generator.choice(len(weights), p=weights)`, with numpy's rounding."""
    total = 0.0
    for weight in weights:
        total += weight
    draw = uniform(stream)
    reached, passed = 0.0, 0
    for index in range(len(weights) - 1):
        reached += weights[index]
        passed += not draw < reached / total
    return passed


@compiled
def skip_shuffle(stream: Stream, count: int) -> None:
    """Make the draws of `Generator.shuffle` on `count` items, and discard the order."""
    mask = 1
    while mask < count - 1:
        mask = 2 * mask + 1
    last = count - 1
    while last > 0:
        while last > mask >> 1:
            last -= (_half_word(stream) & mask) <= last
        mask >>= 1
