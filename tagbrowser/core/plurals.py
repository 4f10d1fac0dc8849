"""The one rule for English plurals. Words are in lower case."""

_IRREGULAR = {
    **{"children": "child", "men": "man", "women": "woman", "geese": "goose", "mice": "mouse", "feet": "foot"},
    **{"teeth": "tooth", "leaves": "leaf", "wolves": "wolf", "calves": "calf", "knives": "knife", "cacti": "cactus"},
    **{"shelves": "shelf", "fungi": "fungus", "buses": "bus", "potatoes": "potato", "tomatoes": "tomato"},
    **{"volcanoes": "volcano", "irises": "iris", "lenses": "lens", "skis": "ski", "taxis": "taxi", "kiwis": "kiwi"},
    **{"emus": "emu", "menus": "menu", "mangoes": "mango", "heroes": "hero", "flamingoes": "flamingo", "gases": "gas"},
    **{"mosquitoes": "mosquito", "fishermen": "fisherman", "snowmen": "snowman", "grandchildren": "grandchild"},
}
_NOT_PLURAL = {
    *("glasses", "woods", "news", "mars", "shorts", "arms", "customs", "goods", "greens", "blues", "lens", "canvas"),
    *("atlas", "athletics", "physics", "checkers", "draughts", "jeans", "sweets", "spectacles", "alps", "wales"),
}
_ENDING_IN_IE = {"cookie", "selfie", "movie", "brownie", "smoothie", "magpie", "collie", "budgie", "prairie", "zombie"}


def singular(key: str) -> str:
    if key in _IRREGULAR:
        return _IRREGULAR[key]
    if len(key) < 4 or key in _NOT_PLURAL or not key.isalpha() or not key.isascii():
        return key
    if key.endswith("ies") and key[:-1] not in _ENDING_IN_IE and len(key) > 4:
        return key[:-3] + "y"
    if key.endswith(("sses", "xes", "ches", "shes")):
        return key[:-2]
    return key[:-1] if key.endswith("s") and not key.endswith(("ss", "us", "is")) else key


def forms(word: str) -> set[str]:
    """Return the word and every other word that has the same singular."""
    one = singular(word)
    candidates = {one, f"{one}s", f"{one}es", f"{one[:-1]}ies", *_IRREGULAR}
    return {word, *(form for form in candidates if singular(form) == one)}
