import hashlib
import hmac
from dataclasses import replace

import pytest

from contest.competition.dealing import Dealer
from contest.competition.plan import BoardPlan

SECRET = bytes(range(32))
FAIR = BoardPlan(6, 4, "fair", 5, 5000)
EVIL = BoardPlan(9, 7, "evil", 2, 20)
DEALER = Dealer(SECRET, (FAIR, EVIL), "shared")


def derived(label):
    return hmac.new(SECRET, label.encode(), hashlib.sha512).digest()


@pytest.mark.parametrize(("salt", "name"), [(None, "7"), (b"\0\xfe", "7-00fe")])
def test_codes_seeds_and_order_follow_the_published_recipe(salt, name):
    numbers = [(0, game) for game in range(5)] + [(1, game) for game in range(2)]
    numbers.sort(key=lambda pair: derived("order/{}/{}/{}".format(name, *pair)))
    for fresh, owner in ((False, "shared"), (True, name)):
        for (board, game), dealt in zip(numbers, DEALER.deal(7, salt, fresh=fresh), strict=True):
            drawn = derived(f"game/{owner}/{board}/{game}")
            if board == 0:
                assert int("".join(map(str, dealt.code)), 6) == int.from_bytes(drawn) % 6**4
            else:
                assert dealt == (1, None, drawn[:16])


def test_the_commitment_follows_the_published_recipe():
    text = f"{SECRET.hex()}\nshared\n6 4 fair 5 5000\n9 7 evil 2 20"
    assert DEALER.commitment == hashlib.sha256(text.encode()).hexdigest()


def test_fresh_codes_of_an_all_contest_are_drawn():
    dealer = Dealer(SECRET, (replace(FAIR, games=1296),), "all")
    assert len({game.code for game in dealer.deal(1, None, fresh=False)}) == 1296
    assert len({game.code for game in dealer.deal(1, None, fresh=True)}) < 1296
