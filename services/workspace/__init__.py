"""Opening and editing an analysis."""
