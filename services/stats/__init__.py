"""Sorted values, distributions and sums."""
