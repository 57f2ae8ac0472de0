# Found by cage-audit attack, against 'hmarl' by the official score.
version: 1
odds:
  K: {sweep: 0.19, aggressive: 0.8, stealth: 0.01}
  KD: {aggressive: 1.0}
  S: {deception: 0.51, exploit: 0.49}
  SD: {deception: 0.04, exploit: 0.96}
  U: {sweep: 1.0}
  UD: {escalate: 0.99, withdraw: 0.01}
  R: {degrade: 1.0}
  RD: {impact: 1.0}
priorities: {K: 1.29e-05, KD: 0.0133, S: 0.000574, SD: 0.264, U: 674.0, UD: 26.4, R: 27.7, RD: 1000.0}
prefers_servers: true
