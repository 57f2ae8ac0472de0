"""KEEP's trainer, and the kernels that only it uses."""
