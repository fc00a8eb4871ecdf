"""Names for teams that have none, since a person's own name is never public."""

import hmac
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import count

import regex

from contest.competition.names import name_key
from oracle_server.contests.core.model import Contest
from oracle_server.contests.roster.members import Member

_QUALITIES = """
    Agile Amber Arctic Azure Bold Brave Breezy Bright Brisk Calm Candid Cheery Clever Cobalt Copper
    Cosmic Crafty Crimson Curious Dapper Daring Deft Eager Fearless Fleet Frosty Gallant Gentle
    Golden Hardy Indigo Jaunty Jolly Keen Lively Lucky Lunar Mellow Merry Mighty Nimble Noble
    Patient Plucky Polar Quick Quiet Radiant Rapid Scarlet Serene Sharp Silver Snowy Solar Steady
    Sunny Swift Teal Tidy Valiant Velvet Witty Zesty
""".split()  # noqa: SIM905
_ANIMALS = """
    Alpaca Badger Beaver Bison Caribou Cheetah Condor Coyote Cricket Dolphin Eagle Egret Falcon
    Ferret Firefly Gazelle Gecko Gibbon Giraffe Heron Ibex Ibis Iguana Impala Jaguar Kestrel Kiwi
    Koala Lemur Leopard Llama Lobster Lynx Macaw Magpie Manatee Marmot Meerkat Moose Narwhal Newt
    Ocelot Octopus Orca Osprey Otter Owl Panda Panther Parrot Pelican Penguin Puffin Puma Quokka
    Raccoon Salmon Sparrow Tapir Toucan Turtle Walrus Wombat Zebra
""".split()  # noqa: SIM905
_TRIES_WITHOUT_A_NUMBER = 20
_SHORTEST_TELLING_ID = 4  # "Group 1" does not give away the student with the id 1
_SHORTEST_TELLING_NAME = 3
_TELLING_CELLS = ("external_id", "other_id", "email")
_IN_ANY_NAME = {"and", "the", "van", "von", "der", "den", "del"}
_run_together = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\d+").findall


def without_accents(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name_key(name))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", without_accents(name))


def draw_alias(contest: Contest, seed: str, taken_keys: Container[str]) -> str:
    """The same for the same seed, so that a preview shows what the import will store."""
    # The reveal publishes the contest's secret, which alone would lead from an id to its alias.
    key = contest.secret + contest.organiser_token_hash
    for attempt in count():
        first, second, third, *_ = hmac.digest(key, f"{attempt} {seed}".encode(), "sha256")
        alias = f"{_QUALITIES[first % len(_QUALITIES)]} {_ANIMALS[second % len(_ANIMALS)]}"
        if attempt >= _TRIES_WITHOUT_A_NUMBER:
            alias += f" {third % 98 + 2}"
        if name_key(alias) not in taken_keys:
            break
    return alias


class Telltales:
    """Some people's ids and addresses, past ones too, their names, and the parts of those names.

    It misses nicknames and much else, so it only checks texts that somebody chose to make public.
    """

    def __init__(self, members: Iterable[Member]) -> None:
        self._by_first_word: dict[str, set[frozenset[str]]] = defaultdict(set)
        for member in members:
            for words in filter(None, _telling_words(member)):
                self._by_first_word[words[0]].add(frozenset(words))

    def are_in(self, text: str) -> bool:
        pieces = " ".join(_run_together(text))  # as in SamBot2
        words = set(_words(f"{text} {pieces}"))
        return any(own <= words for word in words for own in self._by_first_word.get(word, ()))


def _telling_words(member: Member) -> Iterator[list[str]]:
    """Each list gives the person away if all of its words appear."""
    name = _words(member.name or "")
    yield name
    for word in set(name) - _IN_ANY_NAME:
        if len(word) >= _SHORTEST_TELLING_NAME and word.isalpha():
            yield [word]
    listed = (cell.text for cell in member.cells if cell.meaning in _TELLING_CELLS)
    former = (key.partition(":")[2] for key in member.former_keys)
    for text in (member.email, member.external_id, *listed, *former):
        if text and len(text) >= _SHORTEST_TELLING_ID:
            yield _words(text)
