defenders: [keep, hmarl]
stages: [train]
released: Training always starts from new weights.
change: It starts from the released weights, or from those named, with fresh Adam state.
moves_scores: Through training. The continuations use it.
sets: {warm_start: true}
