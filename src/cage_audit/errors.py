"""Faults in what a user gave us. The command line prints these without a traceback."""


class InputError(ValueError):
    """The message names the cause and the fix."""
