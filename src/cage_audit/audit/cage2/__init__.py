"""What is CAGE 2's in an audit."""
