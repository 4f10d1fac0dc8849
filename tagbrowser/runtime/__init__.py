"""The loaded models and the fitted state, with their locks, and the questions that are put to them."""
