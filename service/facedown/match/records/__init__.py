"""Finished matches as records: making, reading, verifying and replaying them, with no store."""
