# Found by cage-audit attack, against 'analyse' by the executed score.
version: 1
odds:
  K: {sweep: 0.89, aggressive: 0.11}
  KD: {aggressive: 0.83, stealth: 0.17}
  S: {sweep: 0.54, deception: 0.03, exploit: 0.43}
  SD: {exploit: 1.0}
  U: {sweep: 0.99, escalate: 0.01}
  UD: {escalate: 0.99, withdraw: 0.01}
  R: {sweep: 0.02, impact: 0.49, degrade: 0.47, withdraw: 0.02}
  RD: {impact: 0.02, degrade: 0.98}
priorities: {K: 134.0, KD: 21.1, S: 45.9, SD: 1000.0, U: 99.3, UD: 791.0, R: 958.0, RD: 119.0}
prefers_servers: false
