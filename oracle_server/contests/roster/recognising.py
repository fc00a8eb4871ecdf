"""Which stored person each line of a list is, and what the line changes of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from contest.competition.names import name_key
from oracle_server.contests.roster.columns import plain
from oracle_server.contests.roster.members import Cell, Member
from oracle_server.contests.roster.reader import Line
from oracle_server.contests.roster.sheet import CODE_PAGES

# An id outweighs an address or a name, but not both: two people's ids may have been swapped.
_WEIGHTS = {"id": 6, "mail": 4, "name": 3}
_OF_AN_ACCOUNT = 8  # a platform's own number for a person, which nobody types
_OF_A_FORMER_KEY = 2
_NEAREST = 10  # of the many who share a name or an address, a line is tried with so few
_IDS = ("external_id", "other_id")


def recognise(
    lines: Sequence[Line], people: Sequence[Member], group_keys: Mapping[int | None, str | None]
) -> dict[int, Member]:
    """By the line's number. The pairs that agree the most go first. `group_keys` are by team."""
    stored = {person.id: person for person in people}
    listed = {line.number: line for line in lines}
    scores = _scores(lines, people)
    ranked = []
    for (number, person_id), shared in scores.items():
        line, person = listed[number], stored[person_id]
        if _may_be_one(line.member, person, shared):
            in_group = group_keys.get(person.team_id) == (line.group_key or None)
            same_id = line.member.external_id == person.external_id
            ranked.append((-shared.total(), not same_id, not in_group, number, person_id))
    known: dict[int, Member] = {}
    for *_, number, person_id in sorted(ranked):
        if number not in known and person_id in stored:
            known[number] = stored.pop(person_id)
    return known


def _scores(lines: Sequence[Line], people: Sequence[Member]) -> dict[tuple[int, int], Counter[str]]:
    """For each line and person with anything in common, the weight of each kind of key."""
    holders: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for person in people:
        weights = dict.fromkeys(person.former_keys, _OF_A_FORMER_KEY)
        for key in (*keys_of(person), *_name_keys(person)):
            weights[key] = _WEIGHTS.get(_kind(key), _OF_AN_ACCOUNT)
        for key, weight in weights.items():
            holders[key].append((person.id, weight))
    scores: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    seen: Counter[str] = Counter()
    for line in lines:
        for key in (*keys_of(line.member), *_name_keys(line.member)):
            first = max(0, min(seen[key], len(holders[key])) - _NEAREST)
            for person_id, weight in holders[key][first : first + 2 * _NEAREST]:
                shared = scores[line.number, person_id]
                shared[_kind(key)] = max(shared[_kind(key)], weight)
            seen[key] += 1
    return scores


def _may_be_one(listed: Member, stored: Member, shared: Counter[str]) -> bool:
    if max(shared.values()) >= _WEIGHTS["id"]:
        return True
    differing = {*map(_kind, keys_of(listed))} & {*map(_kind, keys_of(stored))} - shared.keys()
    if shared.keys() == {"name"}:  # it counts only where nothing better tells two people apart
        return not differing
    # An address may be shared, and an id that was mistyped is somebody else's.
    return not (differing and listed.name and stored.name and "name" not in shared)


def keys_of(member: Member) -> set[str]:
    """Of all their ids and addresses. A spreadsheet drops an id's zeros, so those do not count."""
    texts = [("id", member.student_id), ("mail", member.email)]
    for book, cells in member.listings.items():
        for header, meaning, text in cells:
            if meaning == "other_id" and text.isdecimal():
                texts.append((f"{book} {plain(header)}", text))
            elif meaning in (*_IDS, "email"):
                texts.append(("id", text))
    return {
        f"mail:{text.casefold()}" if "@" in text else f"{kind}:{text.casefold().lstrip('0')}"
        for kind, text in texts
        if text
    }


def _kind(key: str) -> str:
    return key.partition(":")[0]


def _name_keys(member: Member) -> set[str]:
    """In any order of its words, since platforms differ in that."""
    if not member.name:
        return set()
    words = " ".join(sorted(re.split(r"[\s,]+", name_key(member.name))))
    return {f"name:{words}", *(f"name:{saved!r}" for saved in as_saved(member.name))}


def as_saved(name: str) -> Iterator[bytes]:
    """Its bytes in each encoding. A name that was misread shares some with the right one."""
    for encoding in () if name.isascii() else CODE_PAGES:
        with suppress(UnicodeError):
            yield name.encode(encoding)


def updated(stored: Member | None, listed: Member) -> Member:
    """An empty cell erases nothing, and one that is as it was undoes no correction."""
    if stored is None or not listed.label:
        return stored or listed
    listed, before = _with_zeros(listed, stored), {cell.text for cell in stored.cells}
    has_new_name = any(
        cell.meaning.endswith("name") and cell.text not in before for cell in listed.cells
    )

    def newest(own: str | None, given: str | None) -> str | None:
        return given if given and not (own and given in before) else own

    listings = {
        book: _merged(stored.listings.get(book, ()), cells)
        for book, cells in listed.listings.items()
    }
    return corrected(
        stored,
        replace(
            stored,
            name=(has_new_name and listed.name) or stored.name or listed.name,
            external_id=newest(stored.student_id, listed.student_id)
            or newest(stored.external_id, listed.external_id),
            email=newest(stored.email, listed.email),
            listings={**stored.listings, **listings},
        ),
    )


def corrected(before: Member, after: Member) -> Member:
    """`after`, still known by whatever `before` was."""
    former = {*before.former_keys, *keys_of(before)} - keys_of(after)
    return replace(after, former_keys=sorted(former))


def _merged(before: Sequence[Cell], given: Sequence[Cell]) -> tuple[Cell, ...]:
    cells = {plain(cell.header): cell for cell in before}
    for cell in given:
        if cell.text or plain(cell.header) not in cells:
            cells[plain(cell.header)] = cell
    return tuple(cells.values())


def _with_zeros(listed: Member, stored: Member) -> Member:
    """With those that a spreadsheet has dropped from its ids."""
    ids = [stored.external_id or "", *(cell.text for cell in stored.cells if cell.meaning in _IDS)]
    whole = {text.lstrip("0"): text for text in ids if text.startswith("0") and text.isdecimal()}
    unchanged = {(plain(cell.header), cell.text) for cell in stored.cells}

    def mended(cell: Cell) -> Cell:
        is_suspect = cell.meaning in _IDS and (plain(cell.header), cell.text) not in unchanged
        return cell._replace(text=whole.get(cell.text, cell.text)) if is_suspect else cell

    if not whole:
        return listed
    return replace(
        listed,
        external_id=whole.get(listed.external_id or "", listed.external_id),
        listings={book: tuple(map(mended, cells)) for book, cells in listed.listings.items()},
    )
