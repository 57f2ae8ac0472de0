# Found by cage-audit attack, against 'random' by the official score.
version: 1
wait: 0
moves: {sweep: 0.0522}
hosts:
  Defender: {}
  Enterprise0: {scan: 1.42, exploit: 42900.0, escalate: 303000.0, SSHBruteForce: 0.00102}
  Enterprise1: {scan: 122000.0, exploit: 12.9, escalate: 2.27, BlueKeep: 23.9}
  Enterprise2: {scan: 19900.0, exploit: 127000.0, escalate: 13800.0, HTTPRFI: 0.024, SSHBruteForce: 0.00457}
  Op_Host0: {scan: 0.0976, exploit: 0.00115, escalate: 20.0}
  Op_Host1: {scan: 4.4, exploit: 2.64, escalate: 412.0}
  Op_Host2: {scan: 198.0, exploit: 1310000.0, escalate: 5.99}
  Op_Server0: {scan: 8890000.0, exploit: 132000.0, escalate: 8890000.0, impact: 26200.0, SSHBruteForce: 0.00214}
  User0: {exploit: 0.282, escalate: 8.56, FTPDirectoryTraversal: 0.00313}
  User1: {scan: 44.1, exploit: 114.0, escalate: 1340.0}
  User2: {exploit: 15200.0, escalate: 0.733, EternalBlue: 0.0565}
  User3: {exploit: 4.03}
  User4: {exploit: 3.38}
again: {}
