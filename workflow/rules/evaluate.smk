rule compile:
    """Fill the compile cache once, before the arms that share it.

    It must have no input. Were it out of date, Snakemake would check no job that comes after it.
    """
    output:
        touch(OUT / "compiled/{part}"),
    log:
        OUT / "logs/compile/{part}.log",
    benchmark:
        OUT / "benchmarks/compile/{part}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=15,
    shell:
        "cage-audit compile {wildcards.part:q} > {log:q} 2>&1"


rule evaluate:
    """Play one arm into a trace."""
    input:
        arm_inputs,
    output:
        OUT / "traces/{arm}.parquet",
    log:
        OUT / "logs/evaluate/{arm}.log",
    benchmark:
        OUT / "benchmarks/evaluate/{arm}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=arm_minutes,
    params:
        options=arm_options,
        key=playing_key,  # for a job that was under way when its key file changed
    shell:
        "cage-audit evaluate {params.options:q} --workers {threads} --trace {output:q} > {log:q} 2>&1"
