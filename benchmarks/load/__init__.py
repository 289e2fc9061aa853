"""Plays four-seat Bluff against a Facedown server, from a process of its own."""
