defenders: [keep]
stages: [evaluate, train]
released: >-
  KEEP's wrapper reads the hidden busy flag. A busy agent skips its network, draws no sample and
  sends Monitor, and training stores no transition for it.
change: The flag is always false, so the agent samples and sends an action on every step.
moves_scores: Yes. Dropped Restores are charged, and the extra samples change the episode.
sets: {busy_check: false}
