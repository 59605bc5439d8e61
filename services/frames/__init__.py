"""To and from pandas."""
