rule timeline:
    """What each agent was sent in one episode, and what became of it."""
    input:
        timeline_trace,
    output:
        OUT / "timeline.csv",
    log:
        OUT / "logs/timeline.log",
    benchmark:
        OUT / "benchmarks/timeline.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=600,
        runtime=10,
    shell:
        "cage-audit timeline {input:q} --out {output:q} > {log:q} 2>&1"


rule page:
    """The report: one page that needs no other file."""
    input:
        every_summary,
        standing_summaries,
        fresh_summaries,
        timeline,
    output:
        report(OUT / "report.html", caption="../report/page.rst", category="Ledger"),
    log:
        OUT / "logs/page.log",
    benchmark:
        OUT / "benchmarks/page.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=800,
        runtime=10,
    params:
        study=study.options(),
        folder=OUT,
    shell:
        "cage-audit build report {params.study:q} --from {params.folder:q} > {log:q} 2>&1"
