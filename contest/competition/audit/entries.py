"""Checks that each entry was made on the terms that the rules, or a logged act, gave it."""

from collections import Counter, defaultdict
from itertools import pairwise

from contest.competition.audit.record import EntryRecord, Fault, Head, rules_of
from contest.competition.plan import CodeSharing


def named(entry: EntryRecord) -> str:
    return f"Entry {entry['entry']} ({entry['team_name']!r})"


def check_entries(head: Head) -> None:
    entries, acts = head["entries"], head["acts"]
    for earlier, later in pairwise(entries):
        if later["entry"] <= earlier["entry"]:
            raise Fault(f"{named(later)} is repeated, or out of order.")
    voided = {n for act in acts if act["kind"] in ("void", "regrant") for n in act["entries"]}
    grants = Counter(act["team"] for act in acts if act["kind"] == "regrant")
    is_latest = rules_of(head)["ranked_entry"] == "latest"
    by_team = defaultdict(list)
    for entry in entries:
        if entry["voided"] != (entry["entry"] in voided):
            raise Fault(f"{named(entry)} and the organiser's acts differ on whether it is voided.")
        if entry["regranted"] and entry["kind"] != "ranked":
            raise Fault(f"{named(entry)} is marked regranted, but is not ranked.")
        may_replace = (is_latest or entry.get("final")) and entry["kind"] == "ranked"
        if entry.get("replaces") and not may_replace:
            raise Fault(f"{named(entry)} cannot replace an earlier entry.")
        _check_source(entry, head)
        if entry["kind"] in ("ranked", "training"):
            by_team[entry["team"]].append(entry)
        _check_codes(entry, head["codes"])
    for team, own in by_team.items():
        _check_ranking(own, grants[team])
        if finals := [entry for entry in own if entry.get("final")]:
            _check_finals(finals, head)


def _check_source(entry: EntryRecord, head: Head) -> None:
    is_judged = rules_of(head).get("play") == "hosted" and entry["kind"] != "practice"
    if ("source_sha256" in entry) != is_judged:
        raise Fault(f"{named(entry)} should {'' if is_judged else 'not '}have a source's hash.")


def _check_finals(finals: list[EntryRecord], head: Head) -> None:
    """`finals` are one team's. Only a judge plays several rounds, and only an act calls one off."""
    rules, last = rules_of(head), finals[-1]
    kinds = [act["kind"] for act in head["acts"] if act["team"] in (None, last["team"])]
    if {"final", "call_off_final"}.isdisjoint(kinds) and rules.get("decided_by") != "final":
        raise Fault(f"{named(last)} is marked final, but the organiser held no final.")
    new_finals = sum(kind in ("final", "reschedule", "extend", "regrant") for kind in kinds)
    is_repeated = rules.get("play") != "hosted" and len(finals) > 1 + new_finals
    if is_repeated or (not new_finals and any(entry.get("annulled") for entry in finals)):
        raise Fault(f"{named(last)} is of a final that no act called off, or let its team repeat.")
    counted = [entry for entry in finals if not (entry["voided"] or entry.get("annulled"))]
    bots = {entry.get("source_sha256", entry["entry"]) for entry in counted}
    if len(bots) > 1 and rules.get("decided_by") == "final":
        raise Fault(f"{named(counted[-1])} is its team's second final, and is not annulled.")


def _check_codes(entry: EntryRecord, codes: CodeSharing) -> None:
    is_fresh = codes == "private" or entry["kind"] in ("practice", "late") or entry["regranted"]
    # Which codes a training entry got depends on how far the ranked one was by then.
    if entry["fresh_codes"] != is_fresh and (is_fresh or entry["kind"] == "ranked"):
        raise Fault(f"{named(entry)} should have {'fresh' if is_fresh else 'the shared'} codes.")


def _check_ranking(own: list[EntryRecord], grants: int) -> None:
    """`own` are one team's entries, practice and late ones aside."""
    first, *later = own
    if first["kind"] != "ranked" or first["regranted"] or first.get("replaces"):
        raise Fault(f"{named(first)} follows its team's first ranked entry, which is missing.")
    ranked = [first, *(entry for entry in later if entry["kind"] == "ranked")]
    for earlier, entry in pairwise(ranked):
        grants -= entry["regranted"]
        is_granted = earlier["voided"] and entry["regranted"] and grants >= 0
        if not is_granted and (entry["regranted"] or not entry.get("replaces")):
            raise Fault(f"{named(entry)} is its team's second ranked entry, and was not granted.")
    for earlier, entry in pairwise(own):
        if earlier.get("replaces") and not earlier.get("final") and entry["kind"] != "ranked":
            raise Fault(f"{named(entry)} should be ranked, as its team's entry before it was.")
