rule attack:
    """Search for the worst attacker of one of the leaderboard's defenders."""
    input:
        search_inputs,
    output:
        finding=OUT / "{annex}/attacks/{search}.json",
        adversary=OUT / "{annex}/attacks/{search}.yaml",
    log:
        OUT / "logs/{annex}/attack/{search}.log",
    benchmark:
        OUT / "benchmarks/{annex}/attack/{search}.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=search_minutes,
    params:
        options=search_options,
    shell:
        "cage-audit attack {params.options:q} --workers {threads} --out {output.adversary:q} --json"
        " > {output.finding:q} 2> {log:q}"
