"""Stars, labels and flags. Most programs store a rejection as the rating -1; Lightroom uses a separate flag."""

from tagbrowser.core.fields import COLOURS, Values

LABELS = COLOURS
REJECTED = "-1"
REJECTION = ("flag", "rating", "stars_before")  # the fields that a rejection sets


def is_rejected(values: Values) -> bool:
    return values.get("rating") == REJECTED or values.get("flag") == "reject"


def flag(values: Values) -> str:
    return "reject" if is_rejected(values) else "pick" * (values.get("flag") == "pick")


def stars(values: Values) -> int:
    return int(values.get("stars_before" if values.get("rating") == REJECTED else "rating") or 0)


def completed(old: Values, new: Values) -> dict[str, str]:
    """Add the changes that an edit implies. A rejection sets flag and rating, and ending it restores the stars."""
    if is_rejected(new):
        count = int(new["rating"]) if new.get("rating") not in (None, "", REJECTED) else stars(old)
        return {**new, "rating": REJECTED, "flag": "reject", "stars_before": str(count or "")}
    if is_rejected(old) and ("flag" in new or "rating" in new):
        return {"rating": str(stars(old)), "flag": "", "stars_before": "", **new}
    return dict(new)
