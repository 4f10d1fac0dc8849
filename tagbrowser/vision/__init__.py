"""Turning pictures into numbers: the models and the image descriptors."""
