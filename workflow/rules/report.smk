rule timeline:
    """What each agent was sent in one episode, and what became of it."""
    input:
        trace=timeline_trace,
        key=reporting_key,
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
        "cage-audit timeline {input.trace:q} --out {output:q} > {log:q} 2>&1"


rule page:
    """The report: one page that needs no other file."""
    input:
        every_summary,
        standing_summaries,
        fresh_summaries,
        annex_summaries(*IN_ALL),
        timeline,
        reporting_key,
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
        study=study_options,
        folder=OUT,
    shell:
        "cage-audit build report {params.study:q} --from {params.folder:q} > {log:q} 2>&1"
