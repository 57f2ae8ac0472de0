defenders: [keep]
stages: [train]
released: Workers play on copies of the simulators, so every update starts from the same networks.
change: Each episode's simulator is reseeded from the run's seed, the update and the episode.
moves_scores: Through training.
sets: {fresh_networks: true}
