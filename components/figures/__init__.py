"""Figures, as plain dictionaries: validating a `go.Figure` takes longer than computing what it shows."""
