# ruff: noqa: RUF001 - these letters are meant to be confusing
import pytest

from contest.competition.look_alikes import first_look_alike


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("Ants", "Аnts"), ("ants", "АNТS"), ("Bees", "Βееs"), ("Ants", "Ꭺ\u200bnts")],
        *[("Ivan", "lvan"), ("Ivan", "іvan"), ("max", "ΜΑΧ"), ("Bob", "B0B"), ("Café", "Саfе́")],
        *[("Орех", "Opex"), ("Ants", "ANTS"), ("Adam", "Adarn"), ("Eel", "Ee\u05d5")],
    ],
)
def test_names_that_a_reader_could_confuse_look_alike(one, other):
    assert first_look_alike(one, ["Wasps", other]) == other


@pytest.mark.parametrize(
    ("one", "other"),
    [("Ali", "All"), ("Cafe", "Café"), ("Anna", "Анна"), ("Ant 1", "Ant 7"), ("蟻", "蜂")],
)
def test_others_do_not(one, other):
    assert first_look_alike(one, [other]) is None
