"""How far rounding alone moves a training run, and whether the paper's runs lie within that."""
