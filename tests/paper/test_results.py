"""The committed results are what the committed summaries give, and keep the ledger's promise."""

import hashlib

import pandas as pd
import pytest

from cage_audit.core.files import project_file
from cage_audit.paper.analysis.verdicts import Verdict
from cage_audit.paper.report.build import Builder
from cage_audit.paper.report.ledger.entries import UNTRACED
from cage_audit.paper.study import Study
from cage_audit.paper.study.standing import Standing

RESULTS = project_file("results")


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    return Builder(Study.load(), RESULTS, tmp_path_factory.mktemp("rebuilt"))


@pytest.mark.slow
def test_the_ledger_is_up_to_date(builder):
    ledger, identities, *_ = builder.build("ledger")
    for rebuilt in (ledger, identities):
        assert rebuilt.read_text() == (RESULTS / rebuilt.name).read_text(), "run `make tables`"


@pytest.mark.slow
def test_each_seeded_value_that_is_not_equal_has_been_looked_into(builder):
    played = [e for e in builder.ledger.values() if e.rests_on == "seeded play" and e.traces]
    assert len(played) > 400
    assert [e.published.id for e in played if e.note == UNTRACED] == []


@pytest.mark.slow
def test_each_different_value_has_its_cause_or_what_was_ruled_out(builder):
    different = [e for e in builder.ledger.values() if e.verdict == Verdict.DIFFERENT]
    assert [e.published.id for e in different if e.note in ("", UNTRACED)] == []


def test_no_identity_fails():
    failed = pd.read_csv(RESULTS / "identities.csv", dtype=str)["Failed"]
    assert set(failed) == {"0"}


def test_each_file_is_the_one_that_its_origin_names():
    origins = pd.read_csv(RESULTS / "origins.csv", index_col="file")
    files = [path for path in RESULTS.rglob("[!.]*.*") if path.name != "origins.csv"]
    assert origins.sha256.to_dict() == {
        path.relative_to(RESULTS).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    }


def test_each_file_names_a_commit_that_was_not_modified():
    commits = pd.read_csv(RESULTS / "origins.csv", dtype=str).commit
    assert commits.str.fullmatch("[0-9a-f]{7,40}").all()


def test_each_summary_of_a_weights_file_is_tied_to_it():
    arms = Standing(Study.load()).arms
    for trial in (trial for trial, arm in arms.items() if arm.weights):
        assert "weights_checksum" in pd.read_csv(RESULTS / Standing.summary_file(trial), nrows=1)


def test_every_table_is_filled():
    tables = list(RESULTS.rglob("*.md"))
    assert tables
    assert [table.name for table in tables if "not run" in table.read_text()] == []
