# ruff: noqa: RUF001 - these letters are meant to be confusing
from string import ascii_lowercase, ascii_uppercase

import pytest

from contest.competition.look_alikes import first_look_alike


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("Ants", "Аnts"), ("ants", "АNТS"), ("Bees", "Βееs"), ("Ants", "Ꭺ\u200bnts")],
        *[("Ivan", "lvan"), ("Ivan", "іvan"), ("max", "ΜΑΧ"), ("Bob", "B0B"), ("Café", "Саfе́")],
        *[("Lisa", "lіsa"), ("Lisa", "Ꮮisa"), ("LISA", "L1SA"), ("ivan", "Ιvan")],
        *[("Орех", "Opex"), ("Ants", "ANTS"), ("Adam", "Adarn"), ("Eel", "Ee\u05d5")],
        *[("Red Ants", "Red\u2800Ants"), ("Red\u3164Ants", "Red Ants"), ("Ants", "An\u200ats")],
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


@pytest.mark.parametrize("labels", [ascii_uppercase, ascii_lowercase, range(200)])
def test_lettered_or_numbered_groups_do_not(labels):
    names = [f"Group {label}" for label in labels]

    assert not any(first_look_alike(name, names[:place]) for place, name in enumerate(names))
