"""Data flows one way: arm -> trace -> summary -> table. Each rule runs one cage-audit command."""


configfile: "config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/weights.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/summarise.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/image.smk"
include: "workflow/rules/archive.smk"
