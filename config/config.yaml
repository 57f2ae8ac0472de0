# The paper's study. docs/workflow.md explains each key.
version: 1
output: output/paper
arms: config/arms.csv
episodes: 100
sampler: mkl
