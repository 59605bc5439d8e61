"""One file per screen area."""
