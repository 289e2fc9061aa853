"""Players that know only a seat's own updates."""
