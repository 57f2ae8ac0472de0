"""More pairs of training runs than the paper made, to test its claim about the busy check."""
