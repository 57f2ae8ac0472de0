"""The search for the attacker that hurts a defender most."""
