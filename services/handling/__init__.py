"""What is done with flagged values."""
