"""When a reader could take one name for another, by Unicode's table of confusables (UTS #39)."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from confusable_homoglyphs.confusables import confusables_data

from contest.competition.names import name_key


def _prototype(character: str) -> str:
    """The table links each character with its prototype, and the prototype with all of its kind."""
    kind = [character, *(other["c"] for other in confusables_data[character])]
    return max(kind, key=lambda each: (len(confusables_data[each]), each))


_MARK = "\N{LEFT-TO-RIGHT MARK}"  # the table puts these around right-to-left letters
_CAPITAL_L = "\N{LATIN LETTER SMALL CAPITAL L}"
_PROTOTYPES = {
    ord(bare): _prototype(character).strip(_MARK)
    for character in confusables_data
    if len(bare := character.strip(_MARK)) == 1
}
# These letters and signs show as a gap, and these spaces hardly do.
_GAPS = str.maketrans("\u115f\u1160\u2800\u3164\uffa0", " " * 5, "\u2006\u2009\u200a\u202f")


@lru_cache(20_000)  # a new team's name is compared with all of its contest
def look_keys(name: str) -> frozenset[str]:
    """Names that look alike share one of these, so they serve as an index. Players' are stored.

    There is one for the name as written and one for it in small letters, since a letter's
    look-alikes depend on its case: "I" looks like "l", and "i" does not. A gap may be seen or not.
    """
    readings = {name, name.translate(_GAPS)}
    readings |= set(map(name_key, readings))
    return frozenset(_skeleton(name_key(_skeleton(each))) for each in readings)


def first_look_alike(name: str, others: Iterable[str]) -> str | None:
    keys = look_keys(name)
    near = (other for other in others if not keys.isdisjoint(look_keys(other)))
    return next((other for other in near if _is_alike(name, other)), None)


def _is_alike(one: str, other: str) -> bool:
    """In the keys, "L" has become the "l" that also stands for "I". No reader confuses those."""
    if look_keys(name_key(one)) == look_keys(name_key(other)):
        return True
    return not look_keys(_keeping_l(one)).isdisjoint(look_keys(_keeping_l(other)))


def _keeping_l(name: str) -> str:
    return "".join(_CAPITAL_L if _skeleton(each) == "L" else each for each in name)


def _skeleton(text: str) -> str:
    return unicodedata.normalize("NFD", text).translate(_PROTOTYPES)
