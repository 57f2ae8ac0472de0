"""Training: one PPO core, a recipe for each defender, and runs that resume exactly."""
