"""Identical files, edited copies and bursts."""
