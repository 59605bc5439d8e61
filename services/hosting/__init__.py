"""What a server needs: settings, storage and background jobs."""
