"""Tables and columns, their groups and their order in time."""
