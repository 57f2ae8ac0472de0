# Found by cage-audit attack, against 'r2d' by the executed score.
version: 1
odds:
  K: {aggressive: 0.94, stealth: 0.06}
  KD: {aggressive: 0.97, stealth: 0.03}
  S: {deception: 1.0}
  SD: {deception: 0.01, exploit: 0.99}
  U: {escalate: 1.0}
  UD: {escalate: 0.9, withdraw: 0.1}
  R: {degrade: 1.0}
  RD: {impact: 0.01, degrade: 0.99}
priorities: {K: 0.0228, KD: 0.339, S: 0.861, SD: 1000.0, U: 1.91e-05, UD: 0.00191, R: 3.19, RD: 138.0}
prefers_servers: true
