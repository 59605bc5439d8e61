"""The seasonal method: each value is judged by its trend, its cycles and its neighbours in time."""
