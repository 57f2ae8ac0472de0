"""Warden, our own defender: rules that track the attacker, with settings found by search."""
