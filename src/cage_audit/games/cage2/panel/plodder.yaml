version: 1
moves: {sweep: 30, scan: 1, exploit: 3, escalate: 30, impact: 100}
again: {sweep: 0, scan: 0.01, exploit: 0.01, escalate: 0.001, impact: 0.01}
