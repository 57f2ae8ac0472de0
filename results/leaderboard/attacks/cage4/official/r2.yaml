# Found by cage-audit attack, against 'r2' by the official score.
version: 1
odds:
  K: {sweep: 0.04, aggressive: 0.96}
  KD: {aggressive: 0.07, stealth: 0.93}
  S: {sweep: 0.95, deception: 0.02, exploit: 0.03}
  SD: {exploit: 1.0}
  U: {sweep: 0.52, escalate: 0.48}
  UD: {escalate: 0.93, withdraw: 0.07}
  R: {sweep: 0.15, impact: 0.15, degrade: 0.7}
  RD: {impact: 0.97, degrade: 0.03}
priorities: {K: 0.00152, KD: 0.152, S: 0.837, SD: 68.7, U: 289.0, UD: 1000.0, R: 47.9, RD: 759.0}
prefers_servers: false
