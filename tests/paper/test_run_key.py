from dataclasses import dataclass

from cage_audit.defenders import patches
from cage_audit.paper.study import Study, rows
from cage_audit.paper.study.run_key import run_key


def test_a_new_switch_that_no_run_uses_changes_no_key(monkeypatch):
    @dataclass(frozen=True)
    class Grown(patches.Behaviour):
        unused: bool = False

    monkeypatch.setattr(patches, "Behaviour", Grown)
    monkeypatch.setattr(rows, "Behaviour", Grown)
    assert Study.load().run_named["f-4101"].fingerprint == "7ecfc1e0"


def test_a_new_switch_that_a_run_uses_changes_its_key():
    settings = Study.load().run_named["f-4101"].settings
    values = settings.model_dump() | vars(settings.behaviour) | {"checkpoint_every": 100}
    keys = [run_key(values | {"new": new}, values | {"new": False}, []) for new in (False, True)]
    assert keys[0] == "7ecfc1e0" != keys[1]
