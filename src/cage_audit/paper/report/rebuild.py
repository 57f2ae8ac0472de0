"""Rebuilding a folder of kept results. It changes whole, or not at all."""

import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from cage_audit.core.code import this_commit
from cage_audit.core.errors import InputError
from cage_audit.paper.pairs.plan import Paired
from cage_audit.paper.report import kept, origins
from cage_audit.paper.report.build import RESULTS, Builder, rule_for
from cage_audit.paper.report.origins import Origin
from cage_audit.paper.study import Study


def rebuild(
    study: Study,
    folder: Path,
    config: str,
    source: Path | None = None,
    commits: Mapping[str, str] = {},
    commit: str | None = None,
) -> list[str]:
    """Copy what `source` has played, build the rest, and return what there is to say.

    `commits` says what made each of the source's files. `commit` stands for those that it lacks.
    """
    if not source and not origins.played_files(folder):
        raise InputError(f"{folder} holds no summaries. Copy a study's there with --from.")
    now = this_commit()
    with kept.redrafted(folder) as draft:
        copied, other_runs = kept.to_copy(study, source, folder) if source else ({}, [])
        origins.check_kept(folder, but=copied)
        originals = {file: folder / file for file in origins.played_files(folder)} | copied
        for file, original in originals.items():
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, draft / file)
        made_by = dict.fromkeys(originals, Origin(commit or origins.UNKNOWN))
        rules = origins.played_files(draft)
        for file, original in copied.items():
            if by_workflow := kept.commit_of(original, source or folder, commits):
                made_by[file] = Origin(by_workflow, rules[file])
        builder = Builder(study, draft, draft)
        try:
            for name in RESULTS:
                built = (path.relative_to(draft) for path in builder.build(name))
                made_by |= dict.fromkeys(built, Origin(now, rule_for(name)))
        except InputError as error:
            raise InputError(str(error).replace(str(draft), str(folder))) from None
        obsolete = set(origins.listed_files(folder)) - made_by.keys()
        if (folder / origins.ORIGINS).exists():
            shutil.copyfile(folder / origins.ORIGINS, draft / origins.ORIGINS)
        origins.record_origins(draft, made_by, config, study)
        verdicts = Counter(entry.verdict for entry in builder.ledger.values())
    for path in (folder / file for file in obsolete):  # tables that this study no longer has
        if path.resolve().is_relative_to(folder.resolve()):
            path.unlink(missing_ok=True)

    summarised = {path.stem for path in folder.glob("summaries/*.csv")}
    strays = sorted(summarised - {*Paired.of(study).rows})
    return [
        *(
            f"Left out: this {run} went another way than the kept one. To replace that, train "
            "and score it as far."
            for run in other_runs
        ),
        *(f"Left out: {stray}.csv is named after no arm of {study.arms}." for stray in strays),
        ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()),
        kept.training_so_far(study, folder),
        f"Report: {folder / 'report.html'}",
    ]
