# Found by cage-audit attack, against 'hmarl' by the executed score.
version: 1
odds:
  K: {sweep: 0.3, aggressive: 0.69, stealth: 0.01}
  KD: {aggressive: 1.0}
  S: {sweep: 0.9, deception: 0.03, exploit: 0.07}
  SD: {exploit: 1.0}
  U: {sweep: 1.0}
  UD: {escalate: 1.0}
  R: {degrade: 1.0}
  RD: {impact: 0.01, degrade: 0.99}
priorities: {K: 5.98e-05, KD: 0.707, S: 0.00598, SD: 0.135, U: 132.0, UD: 1000.0, R: 57.0, RD: 1.99}
prefers_servers: false
