# Found by cage-audit attack, against 'analyst' by the executed score.
version: 1
odds:
  K: {sweep: 0.07, aggressive: 0.9, stealth: 0.03}
  KD: {aggressive: 1.0}
  S: {deception: 0.01, exploit: 0.99}
  SD: {exploit: 1.0}
  U: {sweep: 1.0}
  UD: {escalate: 1.0}
  R: {degrade: 1.0}
  RD: {impact: 0.3, degrade: 0.7}
priorities: {K: 0.0106, KD: 4.87, S: 1.06, SD: 62.8, U: 473.0, UD: 1000.0, R: 55.4, RD: 14.4}
prefers_servers: false
