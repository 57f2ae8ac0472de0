# Found by cage-audit attack, against 'warden' by the official score.
version: 1
wait: 0
moves: {sweep: 407.0}
hosts:
  Defender: {scan: 2.06}
  Enterprise0: {scan: 0.00182, exploit: 28800.0, escalate: 5.44, SSHBruteForce: 46.8}
  Enterprise1: {scan: 0.0259, exploit: 0.00195, escalate: 0.00136, HTTPRFI: 0.581, HTTPSRFI: 4.18, SSHBruteForce: 8890000.0}
  Enterprise2: {scan: 85.1, exploit: 942.0, escalate: 0.0334, HTTPRFI: 0.41, HTTPSRFI: 1.56, SSHBruteForce: 522000.0}
  Op_Host0: {scan: 0.729, exploit: 8870.0, escalate: 0.00993, SSHBruteForce: 2940000.0}
  Op_Host1: {scan: 30900.0, exploit: 556.0, escalate: 0.583, SSHBruteForce: 577000.0}
  Op_Host2: {scan: 0.00674, exploit: 3610.0, SSHBruteForce: 0.0172}
  Op_Server0: {scan: 0.0119, exploit: 397.0, escalate: 0.139, impact: 6940.0, SSHBruteForce: 37.2}
  User0: {exploit: 6960.0, SSHBruteForce: 0.0289, FTPDirectoryTraversal: 208.0}
  User1: {scan: 1320000.0, exploit: 66.0, escalate: 963.0, SSHBruteForce: 144.0, FTPDirectoryTraversal: 0.913}
  User2: {scan: 0.000509, exploit: 8890000.0, escalate: 4.81, EternalBlue: 18300.0}
  User3: {scan: 0.0143, exploit: 0.00236}
  User4: {HTTPSRFI: 0.00563, SSHBruteForce: 0.879, SQLInjection: 1180.0}
again: {exploit: 0.0029, impact: 0.00182}
