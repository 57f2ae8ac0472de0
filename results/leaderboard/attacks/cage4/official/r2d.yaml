# Found by cage-audit attack, against 'r2d' by the official score.
version: 1
odds:
  K: {aggressive: 1.0}
  KD: {aggressive: 0.04, stealth: 0.96}
  S: {sweep: 0.83, deception: 0.17}
  SD: {exploit: 1.0}
  U: {sweep: 1.0}
  UD: {escalate: 0.99, withdraw: 0.01}
  R: {degrade: 1.0}
  RD: {impact: 0.9, degrade: 0.1}
priorities: {K: 0.0304, KD: 0.167, S: 0.0229, SD: 91.4, U: 1000.0, UD: 256.0, R: 5.34, RD: 35.5}
prefers_servers: false
