"""The evaluator's logs hold the very text that `repr` gives."""

import numpy as np
import pytest

from cage_audit.compat.cage4.printing import Printer

OPTIONS = [
    {},
    {"linewidth": 31, "sign": "+"},
    {"threshold": 20},
    {"floatmode": "fixed", "precision": 1},
    {"legacy": "1.13"},
    {"formatter": {"all": lambda number: "0" if number else "-0"}},
]


@pytest.mark.parametrize("options", OPTIONS, ids=" ".join)
def test_any_observation_is_printed_as_repr_prints_it(options):
    draw = np.random.default_rng(0)
    arrays = [
        (draw.integers(low, high, shape) * scale).astype(kind)
        for kind in (np.int64, np.int8, np.float32, np.float64, bool, object)
        for shape in ((), 0, 1, 92, (3, 10))
        for low, high, scale in (
            (0, 2, 1),
            (0, 10, 1),
            (0, 11, 1),
            (-1, 2, 1),
            (0, 2, 256),
            (0, 3, 0.5),
        )
    ]
    arrays += [np.array([-0.0, 1]), np.array([np.nan, 1]), np.eye(3)[:, :2].T]
    log = [{"flat": array, 7: {"message": [array, "a"], "empty": [{}, []]}} for array in arrays]
    with np.printoptions(**options):
        assert Printer().text(log) == repr(log)
