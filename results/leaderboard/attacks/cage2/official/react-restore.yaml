# Found by cage-audit attack, against 'react-restore' by the official score.
version: 1
wait: 0
moves: {sweep: 0.134}
hosts:
  Defender: {scan: 0.0996, escalate: 24.3}
  Enterprise0: {scan: 0.199, exploit: 8890000.0, escalate: 6480000.0, SSHBruteForce: 1.22}
  Enterprise1: {scan: 8890000.0, exploit: 0.287, escalate: 15200.0, BlueKeep: 0.00112, HTTPRFI: 0.0054,
    SSHBruteForce: 0.0838}
  Enterprise2: {scan: 8890000.0, exploit: 8890000.0, escalate: 8890000.0, BlueKeep: 0.0822, HTTPRFI: 1.84,
    HTTPSRFI: 0.164, SSHBruteForce: 7.24}
  Op_Host0: {scan: 10.9, exploit: 0.0109, escalate: 0.195}
  Op_Host1: {scan: 72.3, exploit: 0.228, escalate: 2730000.0, SSHBruteForce: 0.337}
  Op_Host2: {scan: 0.772, exploit: 16000.0, escalate: 8740.0, SSHBruteForce: 0.000805}
  Op_Server0: {scan: 720000.0, exploit: 1420000.0, escalate: 8890000.0, impact: 4680.0, SSHBruteForce: 1.47}
  User0: {exploit: 0.427, escalate: 42.8, SSHBruteForce: 0.000544}
  User1: {scan: 2240.0, exploit: 25.5, escalate: 0.0653}
  User2: {exploit: 8890000.0, escalate: 3560.0, EternalBlue: 16600.0}
  User3: {exploit: 24.2, escalate: 0.00464, HTTPRFI: 0.0167}
  User4: {exploit: 0.557}
again: {sweep: 0.00203}
