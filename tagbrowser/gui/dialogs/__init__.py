"""Dialogs. Over the window they use `open` and callbacks, never `exec`, so that event loops do not nest."""
