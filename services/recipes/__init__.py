"""A recipe and what it learned, as values."""
