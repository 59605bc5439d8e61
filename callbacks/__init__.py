"""Glue: read what the user did, call a service, hand the result to a component."""
