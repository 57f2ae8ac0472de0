"""Defenders: each turns a batch of simulations into a batch of actions."""
