# For the rule play_llm. llm.post-deploy.sh adds the project, and Inspect with it.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11.17
  - pytorch-cpu=2.13.0
  - pip
  - pip: [accelerate, transformers]
