"""Keeping the catalogue in step with the disk, and computing what is known of each picture."""
