defenders: [keep]
stages: [train]
released: An update plays 25 episodes and learns from the first 5.
change: It plays only those 5.
moves_scores: No. It saves time, and the logged score becomes that of the episodes read.
sets: {episodes_played: 5}
