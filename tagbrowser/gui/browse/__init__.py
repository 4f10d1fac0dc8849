"""The middle of the window: the grid, the large view, and what fills them."""
