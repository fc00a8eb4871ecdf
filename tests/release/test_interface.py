"""The commands, settings, routes and Python names that the last release's manual shows."""

import json
from pathlib import Path

import pytest

from tests.release.comparing import losses
from tests.release.interface import public_interface

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_bytes())


def test_every_command_option_setting_route_and_python_name_is_still_there():
    assert list(losses(RELEASED, public_interface())) == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda now: now["routes"].remove("DELETE /lobby"),
        lambda now: now["commands"]["oracle-bot enter"]["options"].remove("--team"),
        lambda now: now["names"]["bots:bench"]["required"].append("games"),
        lambda now: now["migrations"].update({"3": "edited"}),
    ],
)
def test_the_comparison_notices_a_break(spoil):
    spoil(now := public_interface())
    assert len(list(losses(RELEASED, now))) == 1
