# Found by cage-audit attack, against 'random-decoys' by the official score.
version: 1
wait: 0
moves: {sweep: 1.83}
hosts:
  Defender: {scan: 0.0125}
  Enterprise0: {scan: 0.0825, exploit: 7.6, escalate: 124.0, SSHBruteForce: 0.0213}
  Enterprise1: {scan: 8890000.0, exploit: 169.0, escalate: 9.22, BlueKeep: 0.0414, HTTPSRFI: 0.00289,
    SSHBruteForce: 0.000785}
  Enterprise2: {scan: 8890000.0, exploit: 2240000.0, escalate: 8890000.0, BlueKeep: 9.23, HTTPRFI: 0.516,
    HTTPSRFI: 304.0, SSHBruteForce: 0.0537}
  Op_Host0: {scan: 7.41, escalate: 0.0343}
  Op_Host1: {scan: 15300.0, exploit: 0.0125, escalate: 9.29, SSHBruteForce: 0.00143}
  Op_Host2: {scan: 2720000.0, exploit: 303000.0, escalate: 9030.0, SSHBruteForce: 3.82}
  Op_Server0: {scan: 8890000.0, exploit: 8890000.0, escalate: 1940000.0, impact: 125000.0, SSHBruteForce: 451.0}
  User0: {exploit: 0.00666}
  User1: {scan: 8890000.0, exploit: 3.56, escalate: 84.2, SSHBruteForce: 0.139}
  User2: {exploit: 27200.0, escalate: 0.151, EternalBlue: 0.33}
  User3: {scan: 0.00172, exploit: 0.00161}
  User4: {exploit: 0.699, HTTPRFI: 0.0782, HTTPSRFI: 0.000736, SSHBruteForce: 0.000492}
again: {sweep: 0.00337}
