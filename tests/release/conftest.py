import json
from functools import cached_property
from pathlib import Path

import pytest


class Pinned:
    """What pin.py saved of one release."""

    def __init__(self, folder):
        self.folder = folder

    def read(self, name):
        return json.loads((self.folder / f"{name}.json").read_bytes())

    @cached_property
    def kept(self):
        """The addresses and secrets that its users have."""
        return self.read("kept")


@pytest.fixture(params=["28cfe03", "a484610"])
def release(request):
    return Pinned(Path(__file__).with_name(request.param))
