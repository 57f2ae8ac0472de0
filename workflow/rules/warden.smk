rule warden:
    """Make Warden's and Bulwark's settings for CAGE 4, and Warden's weights for CAGE 2, again."""
    output:
        settings=OUT / "warden/settings.json",
        bulwark=OUT / "warden/bulwark.json",
        weights=OUT / "warden/weights.safetensors",
    log:
        OUT / "logs/warden.log",
    benchmark:
        OUT / "benchmarks/warden.tsv"
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        run=subpath(output.weights, parent=True),
    shell:
        "(cage-audit train --game cage2 --defender warden --seed 0 --updates 400"
        " --out {params.run:q}/run && cp {params.run:q}/run/actors.safetensors {output.weights:q}"
        " && python -m cage_audit.defenders.cage4.warden.search {output.settings:q}"
        " && python -m cage_audit.defenders.cage4.warden.hardening {output.bulwark:q})"
        " > {log:q} 2>&1"
