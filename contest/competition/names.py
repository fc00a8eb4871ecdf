"""When two names are the same team."""

import unicodedata

import regex

# The blank braille pattern is a symbol to Unicode, but a reader sees nothing.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Format}\N{BRAILLE PATTERN BLANK}]")
_DIRECTION_CONTROL = regex.compile(r"\p{Bidi_Control}")


def in_own_order(name: str) -> str:
    """Without the invisible characters that would show "stnA" as "Ants". Its key stays the same."""
    return _DIRECTION_CONTROL.sub("", name).strip()


def name_key(name: str) -> str:
    """Equal for names that differ only by case, spacing, Unicode form or invisible characters.

    Empty for a name in which nothing can be seen.
    """
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKD", name))
    # Normalised once more: removing a character can bring a letter and its accent together.
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFD", visible).casefold())
    return " ".join(folded.split())  # a page shows a run of spaces as one
