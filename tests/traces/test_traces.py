import re

import numpy as np
import pytest
from conftest import ROOT

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.games.cage4.columns import Steps
from cage_audit.games.cage4.engine.actions import Verb, verb_of
from cage_audit.play.evaluate import evaluate, header_of, play_built_in
from cage_audit.traces import writer
from cage_audit.traces.reader import Trace, TraceError

ARM = Arm(defender="random", adversary="wrecker", rule="O2f", gap=4, episodes=3)


@pytest.fixture(scope="module")
def batch():
    return next(play_built_in(ARM.model_copy(update={"steps": 120})).batches)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my arm.parquet"


def write(path, *batches):
    with writer.write_trace(path, header_of(ARM) | {"note": "ours"}) as append:
        for batch in batches:
            append(batch)


def test_a_trace_gives_back_what_was_written_across_row_groups(path, batch):
    write(path, *[batch] * 10)
    trace = Trace(path)
    groups = list(trace)
    assert len(groups) > 1
    assert trace.header["note"] == "ours"
    assert [each for group in groups for each in group.episodes] == batch.episodes * 10
    for column, written in zip(Steps._fields, batch.steps, strict=True):
        read = np.concatenate([getattr(group.steps, column) for group in groups])
        assert written.any(), column
        assert read.dtype == written.dtype
        assert np.array_equal(read, np.concatenate([written] * 10)), column


def test_each_reward_is_its_charge_and_penalties(batch):
    steps = batch.steps
    assert np.array_equal(steps.charge, (verb_of(steps.sent) == Verb.RESTORE).sum(axis=2))
    assert np.array_equal(-steps.reward, steps.charge + steps.penalties.sum(axis=2))


def test_playing_an_arm_again_gives_the_same_bytes(tmp_path):
    for name in "ab":
        evaluate(ARM, tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert Arm(**Trace(tmp_path / "a").header["arm"]) == ARM


def test_an_interrupted_run_keeps_the_old_trace_and_leaves_nothing_else(path):
    def interrupt(done, mean):
        raise KeyboardInterrupt

    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        evaluate(ARM, path, batch_size=1, on_progress=interrupt)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: data[:300] + bytes(200) + data[500:],
        lambda data: data.replace(b'"total":-', b'"total": ', 1),
        lambda data: data.replace(b'"steps_run":119', b'"steps_run":118', 1),
        lambda data: data.replace(b'"complete":true', b'"complete":null'),
        lambda data: data.replace(b"cage-audit.footer", b"some-other.footer"),
    ],
)
def test_a_cut_off_or_altered_trace_is_refused_by_name(path, batch, damage):
    write(path, batch)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(TraceError, match=r"my arm\.parquet is cut off, damaged or not a trace"):
        list(Trace(path))


def test_a_newer_or_missing_trace_is_refused_by_name(path, batch, monkeypatch):
    with pytest.raises(TraceError, match=r"my arm\.parquet does not exist"):
        Trace(path)
    monkeypatch.setattr(writer, "FORMAT_VERSION", 99)
    write(path, batch)
    with pytest.raises(InputError, match=r"my arm\.parquet is in trace format 99.*Upgrade"):
        Trace(path)


def test_the_manual_names_every_column_and_its_example_runs(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    scores = evaluate(ARM, tmp_path / "arm.parquet").official
    trace = Trace(tmp_path / "arm.parquet")
    for name in (*Steps._fields, *trace.header, *trace.episodes[0]._fields):
        assert f"`{name}`" in manual
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example, names := {})
    assert names["scores"].tolist() == scores
    (batch,) = trace
    restores = verb_of(batch.steps.sent) == Verb.RESTORE
    assert len(names["wasted"]) == (restores & batch.steps.busy).sum() > 0
