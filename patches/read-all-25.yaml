defenders: [keep]
stages: [train]
released: An update plays 25 episodes and learns from the first 5.
change: It learns from all 25.
moves_scores: Through training. This is arm R.
sets: {episodes_read: 25}
