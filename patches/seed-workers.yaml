defenders: [keep]
stages: [train]
released: >-
  Workers sample from unseeded generators. In their place we take arbitrary streams that follow
  from the run's seed, so that an unpatched run can still resume exactly.
change: Each episode samples from the paper's seed for that run, update and episode.
moves_scores: It fixes the draws, not their distribution.
sets: {seeded_workers: true}
