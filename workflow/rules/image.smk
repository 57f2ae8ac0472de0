"""Building the image, and running jobs inside it."""
