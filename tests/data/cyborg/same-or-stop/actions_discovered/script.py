"""A registry of actions, made from the subclasses of Action."""

from CybORG.Simulator.Actions import Action

print(sorted(kind.__name__ for kind in Action.__subclasses__()))
