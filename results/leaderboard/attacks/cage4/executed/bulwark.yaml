# Found by cage-audit attack, against 'bulwark' by the executed score.
version: 1
odds:
  K: {sweep: 0.3, aggressive: 0.5, stealth: 0.2}
  KD: {aggressive: 0.5, stealth: 0.5}
  S: {sweep: 0.1, deception: 0.1, exploit: 0.8}
  SD: {deception: 0.2, exploit: 0.8}
  U: {sweep: 0.1, escalate: 0.9}
  UD: {escalate: 1.0}
  R: {sweep: 0.05, impact: 0.55, degrade: 0.4}
  RD: {impact: 0.55, degrade: 0.45}
priorities: {K: 62.3, KD: 62.3, S: 156.0, SD: 156.0, U: 344.0, UD: 344.0, R: 1000.0, RD: 1000.0}
prefers_servers: false
