"""The rules of each game, as pure functions. A game knows seat numbers, and no players or time."""
