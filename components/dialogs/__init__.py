"""The content of each dialog."""
