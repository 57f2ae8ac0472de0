# Found by cage-audit attack, against 'r2' by the executed score.
version: 1
odds:
  K: {sweep: 0.04, aggressive: 0.58, stealth: 0.38}
  KD: {aggressive: 1.0}
  S: {sweep: 0.12, deception: 0.88}
  SD: {deception: 0.99, exploit: 0.01}
  U: {escalate: 1.0}
  UD: {escalate: 0.8, withdraw: 0.2}
  R: {degrade: 1.0}
  RD: {degrade: 1.0}
priorities: {K: 0.0274, KD: 1000.0, S: 0.00186, SD: 4.45, U: 0.000464, UD: 0.000901, R: 2.74, RD: 10.0}
prefers_servers: false
