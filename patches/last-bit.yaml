defenders: [keep]
stages: [train]
released: The seed alone decides the starting weights.
change: The last bit of every new starting weight is flipped.
moves_scores: Through training, by rounding alone. The target `rounding` uses it.
sets: {flipped_last_bit: true}
