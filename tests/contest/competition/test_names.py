import unicodedata

from hypothesis import given, strategies as st

from contest.competition.names import name_key


@given(st.text(max_size=20), st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_unicode_form_and_outer_spaces_make_no_difference(name, form):
    assert name_key(f" {unicodedata.normalize(form, name)}\u00a0") == name_key(name)


@given(st.text(max_size=20), st.integers(0, 20), st.sampled_from("\u200b\u00ad\ufe0f\u202e\u3164"))
def test_an_invisible_character_makes_no_difference(name, place, invisible):
    assert name_key(name[:place] + invisible + name[place:]) == name_key(name)


def test_case_makes_no_difference_but_accents_do():
    assert name_key("STRASSE") == name_key("Straße")
    assert name_key("cafe") != name_key("café")
