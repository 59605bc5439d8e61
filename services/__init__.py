"""All the logic. Nothing here imports Dash or Flask."""
