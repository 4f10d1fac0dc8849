"""Work in the background, and the controls that start it."""
