import re

import pytest
from hypothesis import given, strategies as st

from contest import Board, InvalidCode
from contest.game.pool import InvalidPool, Pool

ALLOWED = st.characters(exclude_categories=["Zs", "Zl", "Zp", "Cc", "Cs", "Cn"])


def test_repeats_are_dropped_and_order_and_case_are_kept():
    pool = Pool.parse("baBAab")
    assert pool.characters == "baBA"
    assert pool.board(3) == Board(4, 3)


def test_nothing_is_normalised():
    look_alikes = "\u00c5\u212bA\u030a"
    assert Pool.parse(look_alikes).characters == look_alikes


@pytest.mark.parametrize("character", "\u00a0\u2007\u202f\u200d\ufe0f\ue000\\]^-\"'<&%🦊")
def test_no_break_spaces_joiners_punctuation_and_emoji_are_allowed(character):
    assert Pool.parse(character).characters == character


def test_an_emoji_newer_than_this_python_is_allowed():
    fingerprint = "\U0001fac6"  # of Unicode 16
    assert Pool.parse(fingerprint).characters == fingerprint


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "1 to 255 characters, not 0"),
        ("A" * 256, "1 to 255 characters, not 256"),
        ("A B", 'no whitespace, but has " " (U+0020)'),
        ("A\u3000", "no whitespace, but has U+3000"),
        ("A\u2028", "no whitespace, but has U+2028"),
        ("A\0", "no control characters, but has U+0000"),
        ("A\x85", "no control characters, but has U+0085"),
        ("A\ud83e", "no surrogates, but has U+D83E"),
        ("A\u0378", "no unassigned code points, but has U+0378"),
        ("A\uffff", "no unassigned code points, but has U+FFFF"),
    ],
    ids=ascii,
)
def test_a_bad_pool_is_refused_with_its_fault(text, fault):
    with pytest.raises(InvalidPool, match=re.escape(fault)):
        Pool.parse(text)


@pytest.mark.parametrize(
    ("text", "fault"),
    [("A🦊", "3 characters, not 2"), ("AAAA", "3 characters, not 4"), ("AaA", '"a" (U+0061)')],
)
def test_text_that_is_not_a_code_is_refused_with_its_fault(text, fault):
    with pytest.raises(InvalidCode, match=re.escape(fault)):
        Pool("AB🦊").code_of(text, 3)


@given(st.text(ALLOWED, min_size=1, max_size=255), st.data())
def test_a_code_survives_the_way_to_text_and_back(text, data):
    pool = Pool.parse(text)
    code = tuple(data.draw(st.lists(st.integers(0, len(pool) - 1), min_size=1, max_size=20)))
    assert pool.code_of(pool.text_of(code), len(code)) == code


@given(
    st.text(st.sampled_from("Ae\u0301 \u00a0\u200d\ufe0f❤⭐👩🏽🇮🇪\u20e3\u1100\u1161"), max_size=8)
)
def test_what_is_read_from_typing_is_a_pool_that_reads_the_same_again(text):
    try:
        pool = Pool.from_typing(text)
    except InvalidPool:
        return
    assert Pool.parse(pool.characters) == pool == Pool.from_typing(" ".join(pool.characters))
    assert set(pool.tidied(text)) == set(pool.characters)
