"""Whatever the manual names exists."""

import json
import re
from pathlib import Path

import pytest

from tests.release.interface import public_interface
from tests.support.description import describe, registered_routes
from tests.support.processes import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
ABOUT_HTTP = ["protocol", "running-a-contest", "hosted-contests", "watching", "duels", "solitaire"]
STARTER = (CHECKOUT / "bots/starters/starter.py").read_text()


def named(pattern, pages=PAGES):
    found = {name for page in pages for name in re.findall(pattern, page.read_text())}
    assert found
    return found


def test_routes():
    assert named(r"`((?:GET|POST|PATCH|DELETE) /[^`?\s]*)[`?]") - registered_routes() == set()


@pytest.mark.parametrize("page", ABOUT_HTTP)
def test_fields_values_and_error_codes(page):
    described = set(re.findall(r"\w+", json.dumps(describe("http://localhost"))))
    assert named(r"`([a-z]+(?:_\w+)+)`", [CHECKOUT / f"docs/{page}.md"]) - described == set()


def test_options():
    commands = public_interface()["commands"].values()
    scripts = [STARTER, *map(Path.read_text, (CHECKOUT / "benchmarks").rglob("*.py"))]
    known = {flag for command in commands for flag in command["options"]}
    known |= set(re.findall(r'"(--[\w-]+)"', "".join(scripts)))
    assert named(r"`(--[a-z][\w-]*)[ `]") - known == set()


def test_files_and_benchmarks():
    ours = r"(?:bots|contests?|oracle_server|tests|web|database|games|benchmarks)"
    paths = named(rf"`({ours}/[\w/.-]*)`")
    paths |= {f"benchmarks/{name}.py" for name in named(r"-m benchmarks\.(\w+)")}
    roots = CHECKOUT, CHECKOUT / "oracle_server"
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []
