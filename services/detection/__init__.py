"""Methods that tell which values or rows are unusual."""
