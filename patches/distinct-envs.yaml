defenders: [keep]
stages: [train]
released: Every worker's simulator has the run's seed, so an update's episodes share one network.
change: Worker j's simulator has the run's seed plus j.
moves_scores: Through training.
sets: {distinct_simulators: true}
