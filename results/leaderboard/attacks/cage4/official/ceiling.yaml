# Found by cage-audit attack, against 'ceiling' by the official score.
version: 1
odds:
  K: {aggressive: 1.0}
  KD: {aggressive: 0.01, stealth: 0.99}
  S: {exploit: 1.0}
  SD: {deception: 0.38, exploit: 0.62}
  U: {escalate: 1.0}
  UD: {withdraw: 1.0}
  R: {impact: 1.0}
  RD: {impact: 0.04, degrade: 0.26, withdraw: 0.7}
priorities: {K: 0.0464, KD: 0.000549, S: 2.79, SD: 0.00359, U: 10.0, UD: 6.39e-05, R: 1000.0, RD: 3.41e-05}
prefers_servers: false
