"""From signals and answers to one calibrated probability."""
