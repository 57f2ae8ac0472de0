"""The compiled layers that KEEP trains with, against torch's in double precision."""

import numpy as np
import pytest
import torch
from torch.nn.functional import linear

from cage_audit.defenders.cage4.keep.training import gating, rectified
from cage_audit.defenders.cage4.keep.training.layers import applied, empty
from cage_audit.defenders.cage4.keep.training.sparse import distinct_lines, sums_of

torch.set_num_threads(1)


def in_torch(layer):
    return lambda *inputs: applied(layer, *inputs)[0]


gated, rectified_linear = in_torch(gating.gated), in_torch(rectified.rectified_linear)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def assert_alike(fast, plain, *inputs):
    """Outputs and all gradients."""
    results = []
    for function, precision in ((fast, torch.float32), (plain, torch.float64)):
        leaves = [tensor.to(precision, copy=True).requires_grad_() for tensor in inputs]
        out = function(*leaves)
        weights = torch.arange(out.numel()).view_as(out).sin().to(precision)
        results.append([out.detach(), *torch.autograd.grad(out, leaves, weights)])
    for ours, theirs in zip(*results, strict=True):
        assert (ours - theirs).norm() <= 5e-6 * theirs.norm()


# These end groups of rows, and lists of live columns, at every place in a block.
@pytest.mark.parametrize("rows", [1, 2, 3, 4, 5, 24, 25, 77])
@pytest.mark.parametrize("live", [0, 1, 2, 3, 4, 5, 6, 7, 8, 61, 128])
def test_a_linear_layer_may_skip_relus_zeros(rows, live):
    before = torch.randn(rows, 128)
    before[0].abs_()
    before[:, torch.randperm(128)[live:]] = -1
    assert_alike(
        lambda before, *layer: rectified_linear(before.relu(), *layer),
        lambda before, *layer: linear(before.relu(), *layer),
        before,
        torch.randn(192, 128),
        torch.randn(192),
    )


def test_features_that_cancel_are_not_taken_for_zeros():
    """A message's features are 1 on one node and -1 on another."""
    rows = torch.zeros(2, 64)
    rows[:, 5] = torch.tensor([1, -1])
    assert_alike(
        lambda weight: rectified_linear(rows, weight),
        lambda weight: linear(rows.double(), weight),
        torch.randn(64, 64),
    )


@pytest.mark.parametrize(("spread", "shift"), [(1, 0), (30, 0), (1, 500), (1, -500)])
def test_gating_is_softmax_times_value(spread, shift):
    assert_alike(
        lambda gate, value: gated(torch.cat([gate, value], 1)),
        lambda gate, value: gate.softmax(1) * value,
        spread * torch.randn(9, 128) + shift,
        torch.randn(9, 128),
    )


def test_row_sums_are_a_matrix_product():
    sums = in_torch(sums_of(np.array([[2, 0, 2], [-1, -1, -1], [-1, 1, 2]])).of)
    matrix = torch.tensor([[1, 0, 2, 0], [0, 0, 0, 0], [0, 1, 1, 0]]).double()
    table, bias = torch.randn(4, 128), torch.randn(128)
    assert_alike(sums, matrix.matmul, table)
    assert_alike(sums, lambda table, bias: (matrix @ table + bias).relu(), table, bias)


def test_no_layer_hides_a_nan():
    """A run stops on a loss that is not finite, so one must get that far."""
    rows = torch.zeros(1, 128)
    rows[0, 3] = torch.nan
    assert rectified_linear(rows, torch.ones(64, 128)).isnan().all()
    assert in_torch(sums_of(np.array([[0]])).of)(rows, torch.zeros(128))[0, 3].isnan()
    assert gated(rows).isnan().all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: rectified_linear(torch.ones(2, 64), torch.ones(4, 64)),
        lambda: rectified_linear(torch.ones(2, 64), torch.ones(64, 128)),
        lambda: gated(torch.ones(2, 64)),
        lambda: in_torch(sums_of(np.array([[0]])).of)(torch.ones(1, 3)),
    ],
)
def test_widths_that_a_kernel_would_overrun_are_refused(call):
    with pytest.raises(ValueError, match=r"[Ww]idth"):
        call()


def test_arrays_start_on_a_cache_line():
    assert {empty(rows, 3).ctypes.data % 64 for rows in range(1, 40)} == {0}


def test_equal_lines_share_a_place():
    lines, places = distinct_lines(np.array([[1, 2], [2, 1], [1, 2], [-1, 2]]))
    assert (lines.tolist(), places.tolist()) == ([[1, 2], [2, 1], [-1, 2]], [0, 1, 0, 2])
