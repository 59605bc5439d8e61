"""What is kept on disk, and who may open it."""
