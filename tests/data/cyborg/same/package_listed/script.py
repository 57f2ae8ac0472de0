"""A program looks for its actions by name, and tests their classes."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Shared import Actions

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
kinds = {name: kind for name, kind in vars(Actions).items() if isinstance(kind, type)}
print(len(kinds), sorted(name for name, kind in kinds.items() if issubclass(kind, Actions.Action))[:9])
print(hasattr(Actions, "Block"), getattr(Actions, "Misinform"), isinstance(Actions.Sleep(), Actions.Misinform))
