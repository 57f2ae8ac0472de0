defenders: [keep]
stages: [train]
released: >-
  The trainer builds a firewall head that multiplies the two routers' outputs (459,783 actor
  parameters), which is not the head of the released weights.
change: The head reads the two routers side by side, as in the released weights (476,167).
moves_scores: Through training.
sets: {concatenating_head: true}
