# Found by cage-audit attack, against 'analyst' by the official score.
version: 1
odds:
  K: {sweep: 0.01, aggressive: 0.99}
  KD: {aggressive: 0.72, stealth: 0.28}
  S: {sweep: 0.01, deception: 0.03, exploit: 0.96}
  SD: {deception: 0.58, exploit: 0.42}
  U: {escalate: 1.0}
  UD: {escalate: 0.02, withdraw: 0.98}
  R: {impact: 1.0}
  RD: {impact: 0.06, withdraw: 0.94}
priorities: {K: 0.328, KD: 0.00181, S: 4.12, SD: 0.144, U: 10.0, UD: 0.0208, R: 1000.0, RD: 0.0014}
prefers_servers: false
