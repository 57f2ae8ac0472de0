rule summarise:
    """Reduce a trace to one row an episode."""
    input:
        OUT / "traces/{arm}.parquet",
    output:
        OUT / "summaries/{arm}.csv",
    log:
        OUT / "logs/summarise/{arm}.log",
    benchmark:
        OUT / "benchmarks/summarise/{arm}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    shell:
        "cage-audit summarise {input:q} --out {output:q} > {log:q} 2>&1"
