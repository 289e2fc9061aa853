"""Runs matches on a store: one command path, watchers, timers, credentials and the operations."""
