# What a defender spends, and the budgets that it is played under. docs/costs.md explains each key.
version: 1
unit: agent-steps
# An action costs the steps for which it occupies its agent. A team has 2,495 in an episode.
actions:
  analyse: 2
  remove: 3
  restore: 5
  deploy_decoy: 2
  allow_traffic_zone: 1
  block_traffic_zone: 1
# The price of one unit of what a defender reports for itself.
reported:
  tokens: 0.001
caps: [500, 1000, 2000]
