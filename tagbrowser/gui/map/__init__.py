"""The map beside the grid. It is drawn from data that comes with the program, and fetches nothing."""
