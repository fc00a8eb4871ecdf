"""Which of a team's entries is ranked, and which may see the contest's own codes."""

from typing import Literal, NamedTuple, TypeAlias

from contest.competition.plan import CodeSharing

EntryKind: TypeAlias = Literal["ranked", "training", "practice", "late"]

GRADED: tuple[EntryKind, ...] = ("ranked", "late")
"""The kinds that can earn points. A late entry never ranks."""

RankedEntry: TypeAlias = Literal["first", "latest"]
"""Whether a team has one ranked entry, or may go on replacing it."""

DecidedBy: TypeAlias = Literal["entries", "final"]
"""Whether the entries rank a team, or a run on fresh codes after the end."""

Play: TypeAlias = Literal["remote", "hosted"]
"""Whether teams run their own bots, or hand in their source for a judge to run."""


class EntryTerms(NamedTuple):
    kind: EntryKind
    fresh_codes: bool
    replaces: bool = False
    """Ranked, although its team has entered before."""


def terms_of_entry(
    codes: CodeSharing,
    *,
    practice: bool,
    has_entered: bool,
    ranked_games_open: bool,
    may_replace: bool = False,
) -> EntryTerms:
    """The terms for a new entry. `has_entered` leaves practice and late ones aside.

    A team `may_replace` its entry under `latest`, if it has shown its token.
    """
    if practice:
        return EntryTerms("practice", fresh_codes=True)
    if not has_entered:
        return EntryTerms("ranked", fresh_codes=codes == "private")
    if may_replace:
        return EntryTerms("ranked", fresh_codes=True, replaces=True)
    # With the shared codes, a training entry could scout for the ranked one.
    return EntryTerms("training", fresh_codes=codes == "private" or ranked_games_open)
