defenders: [hmarl]
stages: [evaluate, train]
released: H-MARL's wrapper reads the hidden busy flag, and lets a busy agent choose only Sleep.
change: A busy agent gets its real observation and masks, and its action is sent.
moves_scores: Yes, by the charge alone. The same actions run.
sets: {busy_check: false}
