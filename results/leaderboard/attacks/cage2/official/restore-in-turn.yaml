# Found by cage-audit attack, against 'restore-in-turn' by the official score.
version: 1
wait: 0
moves: {sweep: 6.96}
hosts:
  Defender: {escalate: 0.000394}
  Enterprise0: {scan: 0.0779, exploit: 71.8, escalate: 65500.0, SSHBruteForce: 0.211}
  Enterprise1: {scan: 1790.0, exploit: 0.00906, escalate: 1.23, BlueKeep: 2.26}
  Enterprise2: {scan: 8890000.0, exploit: 8890000.0, escalate: 5060000.0, BlueKeep: 3950.0, HTTPRFI: 4.58,
    HTTPSRFI: 2.32, SSHBruteForce: 0.886}
  Op_Host0: {exploit: 0.00261, escalate: 59.7}
  Op_Host1: {scan: 0.00427, exploit: 0.00626, escalate: 23.8, SSHBruteForce: 0.412}
  Op_Host2: {scan: 1.77, exploit: 4010.0, escalate: 8890000.0}
  Op_Server0: {scan: 6110.0, exploit: 37600.0, escalate: 8890000.0, impact: 0.702, SSHBruteForce: 0.132}
  User0: {exploit: 227.0, escalate: 899.0, SSHBruteForce: 0.0016, FTPDirectoryTraversal: 0.0529}
  User1: {scan: 27000.0, exploit: 1530.0, escalate: 44300.0}
  User2: {exploit: 493000.0, escalate: 57.9, EternalBlue: 16.6}
  User3: {exploit: 12.1, escalate: 0.00111}
  User4: {}
again: {impact: 0.00234}
