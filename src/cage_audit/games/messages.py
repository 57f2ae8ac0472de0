"""Checking the message bits that users send."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cage_audit.core.errors import InputError

MESSAGE_BITS = 8  # in a game that has messages


def pack_messages(bits: ArrayLike, senders: tuple[int, ...]) -> NDArray[np.uint8]:
    """One byte for each sender's 8 bits, first bit highest."""
    shape = (*senders, MESSAGE_BITS)
    try:
        given = np.asarray(bits)
    except ValueError:
        raise InputError(f"Every message must have shape ({MESSAGE_BITS},).") from None
    if given.shape != shape:
        raise InputError(f"Messages must have shape {shape}, not {given.shape}.")
    flags = given if given.dtype == bool else given == 1
    if flags is not given and np.count_nonzero(given) != np.count_nonzero(flags):
        raise InputError("Messages may hold only 0 and 1, or False and True.")
    return np.packbits(flags.ravel()).reshape(senders)
