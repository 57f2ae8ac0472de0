# Data flows one way: arm -> trace -> summary -> table. Each rule runs one cage-audit command.


include: "workflow/rules/common.smk"
include: "workflow/rules/weights.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/summarise.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/standing.smk"
include: "workflow/rules/fresh.smk"
include: "workflow/rules/attack.smk"
include: "workflow/rules/annexes.smk"
include: "workflow/rules/warden.smk"
include: "workflow/rules/llm.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/image.smk"
include: "workflow/rules/archive.smk"


report: "workflow/report/workflow.rst"


rule all:
    """Train, play every arm, and build every table and figure, the ledger and the report."""
    default_target: True
    input:
        RESULTS,
        image_if_wanted,


rule tables:
    """Every table, with the arms and the training that they need."""
    input:
        TABLE_FILES,


include: "workflow/rules/names.smk"


send_jobs_to_apptainer()


onstart:
    ready_runs()
    begin_run()
    announce_cost()
    lift_rate_limit()


onsuccess:
    provenance.end_run(OUT)


onerror:
    provenance.end_run(OUT)
