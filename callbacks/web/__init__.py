"""The plain HTTP around the Dash app: who may come in, files in and out, and response headers."""
