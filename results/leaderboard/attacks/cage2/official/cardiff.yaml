# Found by cage-audit attack, against 'cardiff' by the official score.
version: 1
wait: 2
moves: {sweep: 3.06}
hosts:
  Defender: {escalate: 0.693}
  Enterprise0: {scan: 49.0, exploit: 3230.0, escalate: 18500.0}
  Enterprise1: {scan: 166000.0, exploit: 3050.0, escalate: 8610.0, BlueKeep: 38.0, HTTPRFI: 0.00493}
  Enterprise2: {scan: 113000.0, exploit: 8890000.0, escalate: 8890000.0, BlueKeep: 99.6, HTTPSRFI: 0.00034,
    SSHBruteForce: 0.000442}
  Op_Host0: {scan: 0.501, exploit: 0.0905, escalate: 3910.0}
  Op_Host1: {scan: 149.0, exploit: 2.95, escalate: 14100.0}
  Op_Host2: {scan: 2260.0, exploit: 8890000.0, escalate: 5740000.0}
  Op_Server0: {scan: 572000.0, exploit: 8890000.0, escalate: 8890000.0, impact: 12500.0}
  User0: {exploit: 12.8, escalate: 4620.0}
  User1: {scan: 114.0, exploit: 1350000.0, escalate: 418000.0, SSHBruteForce: 0.000677, FTPDirectoryTraversal: 0.00208}
  User2: {scan: 0.000337, exploit: 33900.0, escalate: 2410.0, EternalBlue: 0.0266}
  User3: {scan: 0.00127, exploit: 1930.0, escalate: 0.0183}
  User4: {scan: 0.0057, exploit: 0.732, escalate: 0.00266}
again: {}
