defenders: [keep, hmarl]
stages: [evaluate]
released: >-
  Each defender's own evaluator seeds only the simulator, so two runs of one command differ. This
  concerns the as-published protocol: the per-episode protocol always seeds its samplers.
change: The sampler takes the simulator's seed, before the policies are loaded.
moves_scores: It fixes the draw, not its distribution.
sets: {seeded_sampler: true}
