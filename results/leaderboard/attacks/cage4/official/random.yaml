# Found by cage-audit attack, against 'random' by the official score.
version: 1
odds:
  K: {aggressive: 1.0}
  KD: {aggressive: 1.0}
  S: {exploit: 1.0}
  SD: {deception: 0.79, exploit: 0.21}
  U: {escalate: 1.0}
  UD: {withdraw: 1.0}
  R: {impact: 0.96, degrade: 0.04}
  RD: {impact: 0.01, withdraw: 0.99}
priorities: {K: 0.0158, KD: 0.006, S: 62.4, SD: 0.00462, U: 0.673, UD: 3.75e-06, R: 1000.0, RD: 6.14e-05}
prefers_servers: true
