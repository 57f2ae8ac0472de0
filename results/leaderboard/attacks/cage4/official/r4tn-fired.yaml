# Found by cage-audit attack, against 'r4tn' by the official score.
version: 1
odds:
  K: {sweep: 1.0}
  KD: {aggressive: 0.08, stealth: 0.92}
  S: {sweep: 0.99, deception: 0.01}
  SD: {deception: 0.04, exploit: 0.96}
  U: {escalate: 1.0}
  UD: {escalate: 1.0}
  R: {impact: 0.17, degrade: 0.83}
  RD: {impact: 0.99, degrade: 0.01}
priorities: {K: 39.2, KD: 2.78, S: 83.1, SD: 3.33, U: 26.2, UD: 25.4, R: 131.0, RD: 1000.0}
prefers_servers: false
