# `snakemake NAME` builds one table, figure, arm or run.

for target, files in named_targets().items():

    rule:
        name:
            target
        input:
            files,
