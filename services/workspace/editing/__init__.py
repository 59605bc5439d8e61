"""Edits: each takes the opened analysis and what the user did, and returns the next analysis."""
