"""Keeping the catalogue in step with the disk, and analysing each picture."""
