import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from cage_audit.core.errors import InputError
from cage_audit.paper.analysis.roles import LEARNED_DEFENDERS
from cage_audit.paper.pairs.plan import Paired
from cage_audit.paper.study import Study
from cage_audit.paper.study import catalogue
from cage_audit.paper.study import costs
from cage_audit.paper.study import keys
from cage_audit.paper.study import upkeep
from cage_audit.paper.study.annexes import ANNEXES, annexes_of, in_all
from cage_audit.paper.study.catalogue import FIGURE_FORMATS, FIGURES, TABLE_FORMATS, TABLES, TEXTS
from cage_audit.paper.study.fresh import SAMPLERS, Fresh
from cage_audit.paper.study.rows import NAME
from cage_audit.paper.study.standing import Standing

# Jobs use the cage-audit beside this Python, whether or not its environment is activated.
os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))

try:
    # As typed. Snakemake's `config` holds its guesses, such as 64 for 0100.
    study = Study.from_options(workflow.configfiles, workflow.config_settings.config_args)
    paired = Paired.of(study)  # every run and arm that can be asked for
    paired.rows
    standing, fresh, annexes = Standing(study), Fresh(study), annexes_of(study)
except InputError as error:
    sys.exit(f"Error: {error}")

OUT = study.output
IN_ALL = in_all(annexes)
presence = upkeep.clear_after_kill(OUT) if workflow.is_main_process else None
TABLE_FILES = expand(OUT / "tables/{name}{suffix}", name=[*TABLES, *TEXTS], suffix=TABLE_FORMATS)
STANDING_FILES = [
    *expand(OUT / "standing/{name}{suffix}", name=catalogue.STANDING_TABLES, suffix=TABLE_FORMATS),
    *expand(
        OUT / "standing/{name}{suffix}", name=catalogue.STANDING_FIGURES, suffix=FIGURE_FORMATS
    ),
]
FRESH_FILES = expand(
    OUT / "fresh/{name}{suffix}", name=catalogue.FRESH_TABLES, suffix=TABLE_FORMATS
)
RESULTS = [
    *TABLE_FILES,
    *expand(OUT / "figures/{name}{suffix}", name=FIGURES, suffix=FIGURE_FORMATS),
    *STANDING_FILES,
    *FRESH_FILES,
    *(OUT / file for annex in IN_ALL.values() for file in annex.files),
    OUT / "ledger.csv",
    OUT / "report.html",
]


wildcard_constraints:
    arm=NAME,
    run=NAME,
    sampler="|".join(SAMPLERS),
    updates=r"\d+",
    annex="|".join(ANNEXES) or "(?!)",
    table="|".join([*TABLES, *TEXTS]),
    figure="|".join(FIGURES),


def note(text):
    """`cage-audit run` passes these on, and keeps the rest of the log to itself."""
    print(f"Note: {text}", file=sys.stderr)


@cache
def _reporting_key():
    return keys.key_file(OUT, "reporting", keys.of_reporting(study))


def reporting_key(wildcards):
    return _reporting_key()


def summarising_key(wildcards):
    return keys.key_file(OUT, "summaries", keys.of_summarising())


def study_options(wildcards):
    return study.options()


def compiled(arm):
    parts = ["engine", *{arm.defender} & {*LEARNED_DEFENDERS}] if arm.game == "cage4" else []
    return [ancient(OUT / "compiled" / part) for part in parts]


def released(defender):
    return [OUT / f"weights/{defender}.sha256"] if defender else []


def reached(run, update):
    return paired.run_folder(run) / f"update-{update}.reached"


def run_inputs(wildcards):
    """The checkpoint before. Settings and patches are not inputs: they choose the folder."""
    run = paired.run_named[wildcards.run]
    if before := int(wildcards.updates) - run.kept.step:
        return [reached(wildcards.run, before)]
    key = keys.key_file(OUT, f"runs/{wildcards.run}/{wildcards.settings}", keys.of_training(run))
    return [key, *compiled(run.settings.arm), *released(run.release)]


def run_options(wildcards):
    return paired.run_named[wildcards.run].options()


def run_minutes(wildcards):
    return costs.stretch_cost(paired.run_named[wildcards.run]).minutes_allowed


def place_of(wildcards):
    """The arm that a job plays, its trace within the output folder, and its row in the paper."""
    name = wildcards.get("trial") or wildcards.arm
    if annex := wildcards.get("annex"):
        return annexes[annex].arms[name], f"{annex}/traces/{name}.parquet", None
    if wildcards.get("trial"):
        return standing.arms[name], f"standing/traces/{name}.parquet", None
    if sampler := wildcards.get("sampler"):
        return fresh.arms[sampler, name], f"fresh/{sampler}/traces/{name}.parquet", None
    return paired.arm_named[name], f"traces/{name}.parquet", paired.rows[name]


def arm_of(wildcards):
    return place_of(wildcards)[0]


def playing_key(wildcards):
    arm, _, row = place_of(wildcards)
    return keys.of_playing(arm, is_trained_here=bool(row and row.run))


def arm_inputs(wildcards):
    arm, trace, row = place_of(wildcards)
    plays_program = workflow.is_main_process and not arm.built_in
    key = keys.key_file(OUT, trace, playing_key(wildcards), plays_program)
    trained = [reached(row.run, row.update)] if row and row.run else []
    release = paired.release_behind(wildcards.arm) if row else arm.release
    return [key, *compiled(arm), *trained, *released(release)]


def annex_summaries(*names):
    chosen = (annexes[name] for name in names)
    trials = ((annex, trial) for annex in chosen for trial in (*annex.playable, *annex.searchable))
    return [OUT / annex.summary_file(trial) for annex, trial in trials]


def search_of(wildcards):
    return annexes[wildcards.annex].searches[wildcards.search]


def search_inputs(wildcards):
    search = search_of(wildcards)
    name, arm = f"{wildcards.annex}/attacks/{wildcards.search}", search.arm
    key = keys.key_file(OUT, name, keys.of_searching(search))
    return [key, *compiled(arm), *released(arm.release)]


def search_options(wildcards):
    return search_of(wildcards).options()


def search_minutes(wildcards):
    return costs.arm_cost(search_of(wildcards).as_arm).minutes_allowed


def standing_summaries(wildcards):
    return [OUT / standing.summary_file(trial) for trial in standing.playable]


def fresh_summaries(wildcards):
    return [OUT / fresh.summary_file(*key) for key in fresh.playable]


def arm_options(wildcards):
    return arm_of(wildcards).options()


def arm_minutes(wildcards):
    return costs.arm_cost(arm_of(wildcards)).minutes_allowed


def summaries(arms):
    return [OUT / study.summary_file(arm) for arm in arms]


def every_summary(wildcards):
    return summaries(study.playable)


def summaries_read(wildcards):
    """Those of the one table or figure that `wildcards` names."""
    arms = catalogue.arms_read_by(study, wildcards[0])
    return summaries(arm for arm in arms if arm in study.playable)


def timeline_trace(wildcards):
    return OUT / f"traces/{catalogue.timeline_arm(study)}.parquet"


def timeline(wildcards):
    return [OUT / "timeline.csv"] if catalogue.timeline_arm(study) else []


def audit_summaries(wildcards):
    arms, _ = study.audit
    return summaries(arms)


def audit_notes(wildcards):
    _, notes = study.audit
    return [f"--note={note}" for note in [*notes, study.caveat] if note]


def named_targets():
    """The files behind each name that can be asked for."""
    targets = {name: reached(name, run.kept[-1]) for name, run in paired.run_named.items()}
    targets |= {name: summaries([name]) for name in paired.rows}
    targets |= {name: summaries(arms) for name, arms in paired.arms_by_seed().items()}
    for name in (*TABLES, *TEXTS):
        targets[name] = [OUT / f"tables/{name}{suffix}" for suffix in TABLE_FORMATS]
    for name in FIGURES:
        targets[name] = [OUT / f"figures/{name}{suffix}" for suffix in FIGURE_FORMATS]
    return {name: files for name, files in targets.items() if not workflow.is_rule(name)}


def ready_run(name):
    run, folder = paired.run_named[name], paired.run_folder(name)
    if workflow.touch:
        upkeep.name_trainer(keys.of_training(run), folder)
    elif aside := upkeep.ready_for(keys.of_training(run), run, folder):
        note(f"Other code trained {name}. That run is kept in {aside}.")


def ready_runs():
    names = {job.wildcards.run for job in workflow.dag.needrun_jobs() if job.name == "train"}
    with ThreadPoolExecutor(workflow.resource_settings.cores or 1) as threads:
        list(threads.map(ready_run, names))


def announce_cost():
    jobs = [(job.rule.name, job.wildcards) for job in workflow.dag.needrun_jobs()]
    playing = ("evaluate", "evaluate_trial", "evaluate_fresh", "evaluate_annex")
    arms = [arm_of(each) for rule, each in jobs if rule in playing]
    arms += [search_of(each).as_arm for rule, each in jobs if rule == "attack"]
    stretches = [(each.run, paired.run_named[each.run]) for rule, each in jobs if rule == "train"]
    forecast = costs.Forecast(arms, stretches)
    if forecast.is_long:
        note(forecast.told(workflow.resource_settings.cores or 1))


def lift_rate_limit():
    """Snakemake's default limit on submissions is for clusters. With it, every finished job adds
    a timer that wakes the scheduler each second, and a few hundred take a third of a core.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
