"""The grid: one custom-painted view over an array of ids, so that its cost is that of what is on screen."""
