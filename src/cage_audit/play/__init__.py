"""Playing any game: the one episode loop with its filters, and the environments."""
