rule weights:
    """Find or download a defender's released weights."""
    output:
        OUT / "weights/{defender}.sha256",
    log:
        OUT / "logs/weights/{defender}.log",
    benchmark:
        OUT / "benchmarks/weights/{defender}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=15,
    shell:
        "cage-audit weights {wildcards.defender:q} --out {output:q} > {log:q} 2>&1"
