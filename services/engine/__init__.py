"""Fits and applies a recipe."""
