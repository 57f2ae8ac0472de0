# Found by cage-audit attack, against 'sleep' by the official score.
version: 1
wait: 0
moves: {sweep: 0.0199}
hosts:
  Defender: {}
  Enterprise0: {scan: 0.0497, exploit: 263.0, escalate: 13600.0}
  Enterprise1: {scan: 172000.0, exploit: 22.1, escalate: 1.81, BlueKeep: 0.00416, SSHBruteForce: 0.0015}
  Enterprise2: {scan: 8890000.0, exploit: 8890000.0, escalate: 1880000.0, BlueKeep: 0.702, HTTPRFI: 22.4,
    HTTPSRFI: 0.00838, SSHBruteForce: 0.0015}
  Op_Host0: {scan: 47.1, exploit: 0.00213, escalate: 1.03}
  Op_Host1: {scan: 11.3, exploit: 0.0381, escalate: 1640.0, SSHBruteForce: 0.0212}
  Op_Host2: {scan: 1.0, exploit: 8890000.0, escalate: 171.0, SSHBruteForce: 0.00419}
  Op_Server0: {scan: 328000.0, exploit: 8890000.0, escalate: 8890000.0, impact: 25.2, SSHBruteForce: 0.0258}
  User0: {exploit: 0.295, escalate: 0.0767, SSHBruteForce: 0.000818}
  User1: {scan: 1150.0, exploit: 8490.0, escalate: 0.136, SSHBruteForce: 0.0129}
  User2: {exploit: 8890000.0, escalate: 2100.0, EternalBlue: 89.8, BlueKeep: 0.00157}
  User3: {exploit: 4.09}
  User4: {exploit: 0.0181}
again: {sweep: 0.00575, impact: 0.00146}
