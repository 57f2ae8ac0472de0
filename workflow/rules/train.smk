rule train:
    """Bring a run to its next checkpoint.

    The output is only a mark: Snakemake deletes a job's outputs, and must not delete the state.
    """
    input:
        run_inputs,
    output:
        touch(OUT / "runs/{run}/{settings,[0-9a-f]+}/update-{updates}.reached"),
    log:
        OUT / "logs/train/{run}/{settings}-{updates}.log",
    benchmark:
        OUT / "benchmarks/train/{run}/{settings}-{updates}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=2500,
        runtime=run_minutes,
    params:
        options=run_options,
        folder=subpath(output[0], parent=True),
    shell:
        "cage-audit train {params.options:q} --updates {wildcards.updates} --out {params.folder:q}"
        " --threads {threads} > {log:q} 2>&1"
