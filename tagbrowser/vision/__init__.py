"""Pictures to numbers: the model and the image descriptors."""
