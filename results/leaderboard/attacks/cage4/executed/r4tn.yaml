# Found by cage-audit attack, against 'r4tn' by the executed score.
version: 1
odds:
  K: {stealth: 1.0}
  KD: {aggressive: 1.0}
  S: {deception: 1.0}
  SD: {exploit: 1.0}
  U: {escalate: 1.0}
  UD: {escalate: 0.98, withdraw: 0.02}
  R: {degrade: 1.0}
  RD: {impact: 0.01, degrade: 0.99}
priorities: {K: 0.64, KD: 1000.0, S: 4.74e-05, SD: 2.92, U: 6.25e-05, UD: 0.000355, R: 0.00642, RD: 10.0}
prefers_servers: false
