"""The program around the window: where it is, what its parts share, its commands and its bars."""
