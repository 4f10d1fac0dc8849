"""Every weight and threshold of the default method.

Those that data can decide are in `resources/priors.json`, which `python -m benchmarks.priors` writes; the records here
say what each means. The constants at the end are choices about what to show.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import msgspec

from tagbrowser.core.bundled import resource


@dataclass(frozen=True)
class CompletenessPrior:
    """In own keywords, as `signals.completeness` counts them."""

    usual_keywords: float  # on a finished photo, until the library shows the owner's habit
    fewest_own: float  # with fewer in its files, no photo is finished
    photo_share: float  # nor with less than this share of what the owner's sparser photos have
    cohort_share: float  # nor in a cohort with less than this share of what cohorts usually have
    finished_here: float  # the share of the usual number that finishes a photo which is keyworded here
    well_begun: float  # the `effort` from which it no longer needs work


@dataclass(frozen=True)
class ZeroShotPrior:
    """From a caption's z-score to the log odds that the picture shows it.

    Each triple is for an exact word, a common one, and one that is true of many photos.
    """

    deviation: float  # of a photo's cosines to the starter captions, on average: the unit of a z-score
    crowding: float  # the share of a photo's own deviation above that, by which all of its z-scores are lowered
    intercept: tuple[float, float, float]
    slope: tuple[float, float, float]
    prominence: tuple[float, float, float]  # for the log odds that the word, or one under it, is the main subject
    hubness: tuple[float, float, float]  # for its z-score on `typical_photo`
    salience: tuple[float, float, float]  # log odds that an owner adds it where it is shown, against an exact word
    temperature: float  # of the softmax over z-scores that picks the main subject
    thing_margin: float  # a word that is this much nearer to a starter word than to any name stands for a thing
    same_meaning: float  # the cosine from which a bare word stands for its nearest starter word
    typical_photo: tuple[float, ...]  # the mean vector of many photos of all kinds


@dataclass(frozen=True)
class UptakePrior:
    """How often an owner gives a word to the photos that show it."""

    new_owner: float  # before they have finished any photo
    owner_weight: float  # words passed over or taken, at which the owner's own rate counts half
    word_weight: float  # the same for one word's rate against the owner's
    unseen_word: float  # the probability of a word in use, on a photo that does not show it


@dataclass(frozen=True)
class AnswerPrior:
    """How an answer about a word on one photo bears on another: see `blend.corrections`."""

    # For each kernel, its log variance, and what is added for a word on no finished photo, a name and a review.
    log_variances: Mapping[str, tuple[float, ...]]
    sharpness: float  # of the kernel on pictures
    passed_over: float  # the propensity on a photo that is all but finished
    accepted_propensity: float  # the most on any other photo, for a word that is accepted and never rejected
    picked_propensity: float  # the same for one that is typed,
    picked_enough: float  # of which half is reached with this many photos
    yes_per_no: float  # acceptances that one rejection shows to be answers to a question, and not volunteered


@dataclass(frozen=True)
class Priors:
    completeness: CompletenessPrior
    zero_shot: ZeroShotPrior
    uptake: UptakePrior
    answers: AnswerPrior
    model_weights: Mapping[str, float]  # log odds for each unit of a signal
    colour_weights: Mapping[str, float]  # the same without the model
    l2_penalty: float  # holds a library's own weights to those
    doubtful_below: float  # for a word on every photo; times the square root of its share for any other


@cache
def shipped_priors() -> Priors:
    return msgspec.json.decode(resource("priors.json").read_bytes(), type=Priors)


MOST_SURE = 0.99
MOST_ANSWERS = 192  # for one word, the latest: a correction costs their cube
LIKELY = 0.5  # what one key may accept unseen: more likely than not
UNSEEN = 0.39  # scales the scores of a photo that is not analysed, so that none is likely or goes on its tile
CONFIDENT = 0.6  # counted in To review
MISSING_FROM = 0.8  # reported by the audit
PERHAPS_SEEN = 0.2  # the audit doubts no keyword that is this likely to be in the picture
DOUBTFUL_SHARE = 1 / 8  # nor one whose probability is this much of its share of the library
SEEN_FIRST = 0.55  # the text tower's share in the order of a photo's own keywords

LONGEST = 16  # suggestions that fit beside a photo
MOST_PICTURED = 8  # of those, kept for what the picture shows
SUBJECTS = 3  # words that are chosen by what they add: of those, on a tile, and first among a photo's own
LONGEST_WITH_MORE = 50  # when the owner asks for more: as many as an agency takes
IN_PICTURE = 0.28  # from here, a word is shown as in the picture
SURELY_SHOWN, PERHAPS_SHOWN = 0.55, 0.1  # from here, a photo is a sure match of a search, or a weaker one
RARE_SHOWN = 0.35  # a sure match for a rare thing, which is likelier to be there if it is asked for
WORTH_SHOWING = 0.1
FIRST_FEW, WORTH_A_LOOK = 4, 0.002  # on a photo under way: even an owner who keywords sparsely gets a few
JUST_TYPED = 0.02  # for the owner's newest words: one example is little evidence, but retyping a name is a chore
AS_LIKELY = 0.8  # a child with this share of its parent's score makes the parent needless
GUESSED_FROM = 0.4  # on a tile
TELLING_FROM = 0.5  # nats of information that a word on a tile gives at least, unless the picture shows it

EASILY_MISTAKEN_MARGIN = 2.0  # log odds less, for a starter word that would hurt if it were wrong
PLACE_PATIENCE = 4  # a place from GPS counts as taken so many times, against each that it is passed over or rejected
