"""What every other folder builds on: errors, the cache, parameters and wording."""
