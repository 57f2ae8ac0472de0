rule llm:
    """Let a small language model defend CAGE 2, with its alerts and without. See docs/llm.md."""
    input:
        OUT / "llm/smollm2.parquet",
        OUT / "llm/smollm2-blind.parquet",


rule play_llm:
    """In float32: the model's own bfloat16 is far slower on a processor that lacks it."""
    output:
        trace=OUT / "llm/smollm2{blind,(-blind)?}.parquet",
        inspect=directory(OUT / "llm/smollm2{blind,(-blind)?}"),
    log:
        OUT / "logs/llm/smollm2{blind}.log",
    benchmark:
        OUT / "benchmarks/llm/smollm2{blind}.tsv"
    conda:
        "../envs/llm.yml"
    threads: 1
    resources:
        mem_mb=3000,
        runtime=30,
    params:
        blind=lambda wildcards: "true" if wildcards.blind else "false",
    shell:
        "(inspect eval cage_audit/cage2 --model hf/HuggingFaceTB/SmolLM2-135M-Instruct -M dtype=float32"
        " -T adversary=b-line -T steps=30 -T episodes=3 -T blind={params.blind}"
        " --max-tokens 12 --max-connections 3 --seed 0 --display plain --log-dir {output.inspect:q}"
        " && cp {output.inspect:q}/*/trace.parquet {output.trace:q}) > {log:q} 2>&1"
