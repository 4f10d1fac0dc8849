"""Every command, in its menu, with its default keys."""
