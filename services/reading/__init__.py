"""From the bytes of a file to a typed table and an account of how it was read."""
