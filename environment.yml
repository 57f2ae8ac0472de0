# The versions of locks/, for conda users. Then add the project: pip install --no-deps .
name: cage-audit
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11.17
  - pytorch-cpu=2.13.0
  - numpy=2.4.6
  - packaging=25.0 # Snakemake accepts no later one
  - pip=26.2.1
  - pip:
      - cmaes==0.13.1
      - docker==7.2.0
      - gymnasium==1.4.0
      - httpx==0.29.0
      - jsonschema==4.26.0
      - matplotlib==3.11.2
      - numba==0.68.1
      - pandas==3.1.2
      - pettingzoo==1.28.0
      - platformdirs==4.16.0
      - pooch==1.9.0
      - prettytable==3.19.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - rich==15.0.0
      - safetensors==0.8.0
      - scipy==1.17.1
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
      - tensorboard==2.22.0
      - typer==0.29.5
