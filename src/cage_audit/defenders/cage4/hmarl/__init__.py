"""H-MARL Expert: a rule picks Investigate or Recover, and that sub-policy picks an action."""
