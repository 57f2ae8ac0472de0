defenders: [keep, hmarl]
stages: [evaluate]
released: The evaluator always samples. KEEP's argmax mode cannot be reached from it.
change: The most probable action replaces the sample.
moves_scores: "Yes."
sets: {greedy: true}
