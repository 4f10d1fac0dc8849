"""Dialogs. Those over the window are opened and call back, so that no event loop runs inside another."""
