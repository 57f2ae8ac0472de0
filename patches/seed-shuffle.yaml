defenders: [keep]
stages: [train]
released: The five learners shuffle their minibatches with one shared generator.
change: Each agent has its own generator, seeded anew at each update.
moves_scores: Only by rounding. A minibatch is a whole episode, so only the order of sums changes.
sets: {private_shuffles: true}
