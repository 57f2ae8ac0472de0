"""What is CAGE 4's in an audit."""
