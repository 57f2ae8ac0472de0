"""Reading and writing weights. Nothing here runs code from a file."""
