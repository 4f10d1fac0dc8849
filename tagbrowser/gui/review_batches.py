"""How many photos a review puts before the user at a time."""

import numpy as np

CONFIDENT = 0.6  # a suggestion this strong is counted in To review
FLOOR = 0.03  # below this, a photo is not worth a look
_FEWEST, _MOST = 15, 60


def batch_size(scores: np.ndarray) -> int:
    """Many while most will be right; few where they will not, so that the ranking learns before it shows more."""
    return min(len(scores), int(np.clip(np.count_nonzero(scores >= 0.5), _FEWEST, _MOST)))
