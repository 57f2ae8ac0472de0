# Found by a search against 'warden', among scripts that name no host and so fit any network.
version: 1
wait: 0
moves: {sweep: 49.4, scan: 183.0, exploit: 129.0, escalate: 0.00651, impact: 8890000.0, EternalBlue: 59.2,
  BlueKeep: 0.00183, HTTPSRFI: 0.196, SSHBruteForce: 0.0434, SQLInjection: 0.0975, HarakaRCE: 0.00552,
  FTPDirectoryTraversal: 0.208}
again: {exploit: 0.0349, escalate: 0.000375}
