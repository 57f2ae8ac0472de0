# Found by cage-audit attack, against 'random' by the executed score.
version: 1
odds:
  K: {stealth: 1.0}
  KD: {aggressive: 0.99, stealth: 0.01}
  S: {sweep: 0.94, deception: 0.06}
  SD: {exploit: 1.0}
  U: {escalate: 1.0}
  UD: {escalate: 0.93, withdraw: 0.07}
  R: {degrade: 1.0}
  RD: {degrade: 0.99, withdraw: 0.01}
priorities: {K: 338.0, KD: 1000.0, S: 0.0519, SD: 69.3, U: 0.0113, UD: 5.19, R: 13.7, RD: 650.0}
prefers_servers: false
