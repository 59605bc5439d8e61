"""Small summaries of an outcome. Their size does not grow with the table, and figures are drawn from them."""
