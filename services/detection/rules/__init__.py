"""Rules: each learns a lower and an upper fence per column."""
