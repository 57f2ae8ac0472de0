# Found by cage-audit attack, against 'react-remove' by the official score.
version: 1
wait: 0
moves: {sweep: 0.00297}
hosts:
  Defender: {}
  Enterprise0: {scan: 0.0817, exploit: 304.0, escalate: 721000.0, SSHBruteForce: 0.333}
  Enterprise1: {scan: 13100.0, exploit: 0.00176, escalate: 5.07, BlueKeep: 3190.0, HTTPSRFI: 6.42}
  Enterprise2: {scan: 4920000.0, exploit: 8890000.0, escalate: 8890000.0, BlueKeep: 2790000.0, HTTPRFI: 0.14,
    HTTPSRFI: 64.9, SSHBruteForce: 499.0}
  Op_Host0: {scan: 8.59, exploit: 0.00112, escalate: 3790.0}
  Op_Host1: {scan: 8890000.0, exploit: 0.11, escalate: 605000.0, SSHBruteForce: 44000.0}
  Op_Host2: {scan: 24000.0, exploit: 1900.0, escalate: 21500.0, SSHBruteForce: 0.000357}
  Op_Server0: {scan: 8890000.0, exploit: 6680.0, escalate: 8890000.0, impact: 4100.0, SSHBruteForce: 4.69}
  User0: {exploit: 0.00196, escalate: 2.85, FTPDirectoryTraversal: 0.0131}
  User1: {scan: 288.0, exploit: 0.0535, escalate: 1.59, SSHBruteForce: 0.0117}
  User2: {exploit: 9800.0, escalate: 3.02, EternalBlue: 0.00191}
  User3: {exploit: 0.00538}
  User4: {}
again: {sweep: 0.015}
