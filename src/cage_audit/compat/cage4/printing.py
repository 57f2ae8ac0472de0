"""The evaluator's logs, as `repr` writes them. numpy prints a step far slower than we play it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ZERO, _DEPTH = ord("0"), 3


class Printer:
    """Make one just before it is used, since it keeps to numpy's print options of that time."""

    def __init__(self) -> None:
        self._is_plain = not any(map(np.get_printoptions().get, ("formatter", "override_repr")))
        self._arrays: dict[Any, str] = {}
        self._forms: dict[Any, tuple[NDArray[np.uint8], NDArray[np.intp]]] = {}

    def text(self, value: Any, depth: int = _DEPTH) -> str:
        """Arrays that lie under more than `depth` dicts are left to numpy."""
        kind = type(value)
        if kind is np.ndarray and self._is_plain and value.dtype.kind in "biuf":
            key = value.dtype, value.shape, value.tobytes()
            if (text := self._arrays.get(key)) is None:
                text = self._arrays[key] = self._array(value)
            return text
        if kind is dict and depth:
            entries = [f"{key!r}: {self.text(each, depth - 1)}" for key, each in value.items()]
            return f"{{{', '.join(entries)}}}"
        if kind is list and value and type(value[0]) in (dict, np.ndarray):
            return f"[{', '.join([self.text(each, depth) for each in value])}]"
        return repr(value)

    def _array(self, array: NDArray[Any]) -> str:
        """Single digits are laid out as zeros are, so numpy need print only those."""
        key = array.dtype, array.shape
        if key not in self._forms:
            zeros = repr(np.zeros_like(array))
            form = np.frombuffer(zeros.encode(), np.uint8).copy()
            self._forms[key] = form, np.flatnonzero(form[: zeros.rfind("]")] == _ZERO)
        form, places = self._forms[key]
        with np.errstate(invalid="ignore"):
            digits = array.astype(np.uint8).ravel()
        is_exact = digits.astype(array.dtype).tobytes() == array.tobytes()
        if len(places) != array.size or not is_exact or digits.max(initial=0) > 9:
            return repr(array)
        form[places] = digits + _ZERO
        return form.tobytes().decode()
