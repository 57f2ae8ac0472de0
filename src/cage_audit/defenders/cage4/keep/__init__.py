"""KEEP: a graph network for each agent, over everything that the agent has seen."""
