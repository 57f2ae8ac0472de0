# Found by cage-audit attack, against 'r4tn' by the executed score.
version: 1
odds:
  K: {sweep: 0.47, aggressive: 0.52, stealth: 0.01}
  KD: {aggressive: 1.0}
  S: {sweep: 0.3, deception: 0.41, exploit: 0.29}
  SD: {exploit: 1.0}
  U: {sweep: 0.97, escalate: 0.01, withdraw: 0.02}
  UD: {escalate: 0.98, withdraw: 0.02}
  R: {degrade: 1.0}
  RD: {impact: 0.17, degrade: 0.83}
priorities: {K: 0.0036, KD: 1.81, S: 0.0372, SD: 1000.0, U: 10.2, UD: 26.1, R: 17.6, RD: 7.57}
prefers_servers: false
