# Found by cage-audit attack, against 'warden' by the official score.
version: 1
wait: 0
moves: {sweep: 12100.0}
hosts:
  Defender: {scan: 11200.0, exploit: 0.0179, escalate: 20.9}
  Enterprise0: {exploit: 0.93, SSHBruteForce: 0.0864}
  Enterprise1: {exploit: 0.000338, HTTPRFI: 0.000629, HTTPSRFI: 0.00641, SSHBruteForce: 8890000.0}
  Enterprise2: {scan: 2.39, exploit: 2.32, escalate: 71.2, HTTPSRFI: 0.044, SSHBruteForce: 881.0}
  Op_Host0: {scan: 1.34, exploit: 10200.0, escalate: 1540.0, SSHBruteForce: 17200.0}
  Op_Host1: {scan: 138000.0, exploit: 0.307, escalate: 0.0311, SSHBruteForce: 46.3}
  Op_Host2: {scan: 0.00994, exploit: 11600.0, escalate: 1.32}
  Op_Server0: {exploit: 236.0, escalate: 0.0015, impact: 4240000.0, SSHBruteForce: 0.179}
  User0: {exploit: 0.186, SSHBruteForce: 0.000968}
  User1: {scan: 449.0, exploit: 95.7, escalate: 5160.0, SSHBruteForce: 0.186, FTPDirectoryTraversal: 0.0103}
  User2: {exploit: 56800.0, escalate: 20.0, EternalBlue: 0.769}
  User3: {scan: 0.00942, exploit: 0.103, escalate: 0.00244}
  User4: {scan: 0.000548, escalate: 160.0, SSHBruteForce: 0.03, SQLInjection: 1000.0}
again: {exploit: 0.00208}
