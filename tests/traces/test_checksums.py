"""What ties a summary to its arm, and to the files that the arm names."""

import re
from contextlib import nullcontext

import pandas as pd
import pytest

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.files import project_file
from cage_audit.paper.study import Study
from cage_audit.play.evaluate import evaluate, header_of
from cage_audit.traces import upgrades
from cage_audit.traces.checksums import SideBySide, arm_checksum, check_arm, checksums
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import summarise
from cage_audit.weights.checkpoint import Checkpoint, read_checkpoint

STUDY = Study.load()


def test_a_summary_is_refused_once_a_file_behind_it_has_changed(tmp_path):
    weights, adversary, prices = (tmp_path / name for name in ("w.safetensors", "a.yaml", "p.yaml"))
    actors = read_checkpoint(project_file("checkpoints/hmarl.safetensors"))
    actors.save(weights)
    adversary.write_text("version: 1\nbase: wrecker\n")
    prices.write_text(project_file("config/prices.yaml").read_text())
    files = {"weights": weights, "adversary": str(adversary), "prices": prices}
    arm = Arm(defender="hmarl", episodes=1, cap=50, **files)
    evaluate(arm, tmp_path / "t.parquet")
    summary = summarise(Trace(tmp_path / "t.parquet"))
    check_arm(summary, arm, tmp_path)

    prices.write_text(re.sub(r"restore: \d+", "restore: 9", prices.read_text()))
    with pytest.raises(InputError, match="other prices"):
        check_arm(summary, arm, tmp_path)
    Checkpoint("hmarl", {name: -tensor for name, tensor in actors.tensors.items()}).save(weights)
    with pytest.raises(InputError, match="other weights"):
        check_arm(summary, arm, tmp_path)
    adversary.write_text("version: 1\nbase: q04\n")
    with pytest.raises(InputError, match="other adversary"):
        check_arm(summary, arm, tmp_path)


@pytest.mark.parametrize("other", ["f-4101-u200", "f-4102-u100", "r-4101-u100"])
def test_one_checkpoints_summary_cannot_pass_for_anothers(tmp_path, other):
    arm = STUDY.arm_named["f-4101-u100"]
    summary = pd.DataFrame([checksums(header_of(arm))])
    check_arm(summary, arm, tmp_path)
    with pytest.raises(InputError, match="other weights"):
        check_arm(summary, STUDY.arm_named[other], tmp_path)


@pytest.mark.parametrize(
    ("played_at", "checked_at", "is_older", "is_accepted"),
    [
        ("default", "copy", False, True),
        ("copy", "default", False, True),
        ("default", "dearer", False, False),
        ("dearer", "default", False, False),
        ("default", "copy", True, True),
        ("dearer", "dearer", True, True),
        ("default", "dearer", True, False),
        ("dearer", "default", True, False),
    ],
)
def test_prices_count_by_content_not_path(tmp_path, played_at, checked_at, is_older, is_accepted):
    text = project_file("config/prices.yaml").read_text()
    files = {"default": None, "copy": tmp_path / "copy.yaml", "dearer": tmp_path / "dearer.yaml"}
    files["copy"].write_text(text)
    files["dearer"].write_text(re.sub(r"restore: \d+", "restore: 99", text))
    arms = {name: Arm(defender="sleep", cap=50, prices=file) for name, file in files.items()}
    summary = pd.DataFrame([checksums(header_of(arms[played_at]))])
    if is_older:  # as release 0.1 wrote it
        summary = pd.DataFrame({"arm_checksum": upgrades.arm_checksums(arms[played_at], ())})
    refusal = nullcontext() if is_accepted else pytest.raises(InputError, match="played with other")
    with refusal:
        check_arm(summary, arms[checked_at], tmp_path)


@pytest.mark.parametrize(("defender", "in_0_1_0"), [("keep", 549159000), ("hmarl", 2752300756)])
def test_summaries_of_a_replaced_checkpoint_open_but_never_beside_newer_ones(
    tmp_path, defender, in_0_1_0
):
    arm = STUDY.arm_named[f"{defender}-retrained-stock"]
    new = pd.read_csv(project_file(f"results/summaries/{defender}-retrained-stock.csv"))
    old = new.assign(weights_checksum=in_0_1_0)
    side_by_side = SideBySide()
    side_by_side.check(old, arm, tmp_path)
    side_by_side.check(old, arm, tmp_path)
    with pytest.raises(InputError, match="two different releases"):
        side_by_side.check(new, arm, tmp_path)


def test_a_later_setting_changes_the_checksum_and_fits_no_older_summary():
    class Later(Arm):
        weather: str | None = None

    usual, foggy = (Later.model_construct(defender="sleep", weather=w) for w in (None, "fog"))
    today, *later = (
        arm_checksum(arm.model_dump(mode="json")) for arm in (Arm(defender="sleep"), usual, foggy)
    )
    assert today == later[0] != later[1]
    assert upgrades.arm_checksums(usual, ()) and not upgrades.arm_checksums(foggy, ())
