# Found by cage-audit attack, against 'warden' by the official score.
version: 1
odds:
  K: {aggressive: 0.97, stealth: 0.03}
  KD: {aggressive: 0.19, stealth: 0.81}
  S: {exploit: 1.0}
  SD: {deception: 0.4, exploit: 0.6}
  U: {escalate: 1.0}
  UD: {escalate: 0.55, withdraw: 0.45}
  R: {impact: 1.0}
  RD: {impact: 0.09, degrade: 0.91}
priorities: {K: 0.205, KD: 0.00409, S: 1.18, SD: 0.0134, U: 10.0, UD: 0.000341, R: 1000.0, RD: 0.0132}
prefers_servers: true
