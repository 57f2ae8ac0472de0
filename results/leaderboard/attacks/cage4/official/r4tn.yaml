# Found by cage-audit attack, against 'r4tn' by the official score.
version: 1
odds:
  K: {sweep: 0.06, aggressive: 0.94}
  KD: {aggressive: 0.84, stealth: 0.16}
  S: {deception: 0.02, exploit: 0.98}
  SD: {deception: 0.11, exploit: 0.89}
  U: {sweep: 1.0}
  UD: {escalate: 0.99, withdraw: 0.01}
  R: {sweep: 0.35, impact: 0.32, degrade: 0.33}
  RD: {impact: 0.9, degrade: 0.1}
priorities: {K: 0.000104, KD: 0.000522, S: 0.923, SD: 0.245, U: 169.0, UD: 1000.0, R: 0.0522, RD: 16.4}
prefers_servers: false
