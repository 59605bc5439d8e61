"""What leaves the app: data, the ledger, a script, SQL."""
