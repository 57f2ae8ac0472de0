"""CybORG's dictionaries, worked out from a world when they are asked for.

A world holds only numbers. Nothing here runs during a step, and nothing needs switching on.
"""
