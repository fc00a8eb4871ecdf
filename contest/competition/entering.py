"""Which of a team's entries is ranked, and which may see the contest's own codes."""

from typing import Literal, NamedTuple, TypeAlias

from contest.competition.plan import CodeSharing

EntryKind: TypeAlias = Literal["ranked", "training", "practice"]


class EntryTerms(NamedTuple):
    kind: EntryKind
    fresh_codes: bool


def terms_of_entry(
    codes: CodeSharing, *, practice: bool, has_entered: bool, ranked_games_open: bool
) -> EntryTerms:
    """The terms for a new entry. `has_entered` leaves practice aside."""
    if practice:
        return EntryTerms("practice", fresh_codes=True)
    if not has_entered:
        return EntryTerms("ranked", fresh_codes=codes == "private")
    # With the shared codes, a training entry could scout for the ranked one.
    return EntryTerms("training", fresh_codes=codes == "private" or ranked_games_open)
