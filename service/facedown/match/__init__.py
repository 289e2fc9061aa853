"""A match of any game, as pure functions: its seats, clocks, life cycle, views and record."""
