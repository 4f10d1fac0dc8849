"""The Inspect panel, for researchers: the methods side by side, their parameters, the graph and the map."""
