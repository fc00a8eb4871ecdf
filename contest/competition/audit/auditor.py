"""Checks a whole record, holding one entry's games at most."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from contest.competition.audit.entries import check_entries, named
from contest.competition.audit.factories import check_factories, counts, has_lied, plan_of
from contest.competition.audit.games import check_game, turns_of
from contest.competition.audit.record import (
    FORMAT_WITHOUT_RULES,
    BoardRecord,
    EntryRecord,
    Fault,
    GameRecord,
    Head,
    StandingRecord,
    Summary,
    Totals,
    rules_of,
)
from contest.competition.dealing import Dealer
from contest.competition.finals import Run, run_that_counts
from contest.competition.plan import BoardPlan
from contest.competition.results import (
    RESULTS,
    UNITS,
    EntryResult,
    FinishedGame,
    SkillResult,
    in_units,
)
from contest.competition.skill import METHOD, luck_of_games
from contest.competition.splits import History
from contest.competition.standings import Score, rank_by
from contest.generators.spelling import InvalidRecipe, check_on_board

MAX_GAMES = 10_000
"""Of one entry, as the format has it. Dealing for a claim of billions would never end."""


def audit(summary: Summary, games: Iterable[GameRecord], commitment: str | None = None) -> None:
    """Raises the first `Fault`. `commitment` is the one that was noted before the contest."""
    dealer = _open_commitment(summary, commitment)
    _check_rules(summary)
    check_entries(summary)
    check_factories(summary)
    unread = iter(games)
    totals = Totals(entries=len(summary["entries"]), games=0, guesses=0)
    results = {
        entry["entry"]: _check_games(entry, dealer, summary, unread, totals)
        for entry in summary["entries"]
    }
    if (game := next(unread, None)) is not None:
        raise Fault(f"A game of entry {game['entry']} is left over: is that entry missing?")
    _check_standings(summary, results)
    _check_equal("The totals", summary["totals"], totals)


def standing_record(entry: int, team_name: str, place: int | None, score: Score) -> StandingRecord:
    return StandingRecord(
        entry=entry,
        rank=place,
        team_name=team_name,
        solved=score.solved,
        lost=score.lost,
        guesses=score.guesses,
        mean=score.mean,
        worst=score.worst,
    )


def result_record(
    entry: int, team_name: str, place: int | None, result: EntryResult
) -> StandingRecord:
    record = standing_record(entry, team_name, place, result.total)
    if isinstance(result, SkillResult) or result.score:
        record["score"] = result.score
    if result.played_final is not None:
        record["played_final"] = result.played_final
    return record


def _check_rules(head: Head) -> None:
    if ("rules" in head) == (head["format"] == FORMAT_WITHOUT_RULES):
        raise Fault(f"A record has rules unless its format is {FORMAT_WITHOUT_RULES}.")
    rules = rules_of(head)
    if rules["scoring"] == "skill" and rules["score_method"] != METHOD:
        raise Fault(
            f"It is scored by the method {rules['score_method']!r}, and this release knows only "
            f"{METHOD!r}. Upgrade oracle-server."
        )
    chosen = rules["scoring"], rules["ranked_entry"], rules.get("play", "remote")
    if chosen != ("guesses", "first", "remote") and head["codes"] != "private":
        raise Fault("Under these rules the codes should be private.")


def _open_commitment(head: Head, noted: str | None) -> Dealer:
    secret = _from_hex(head["secret"], "The secret")
    plans = tuple(_checked_plan(board, number) for number, board in enumerate(head["boards"]))
    dealer = Dealer(secret, plans, head["codes"])
    if dealer.commitment != head["commitment"]:
        raise Fault("The secret, codes and boards do not hash to the record's commitment.")
    if noted is not None and noted != dealer.commitment:
        raise Fault(f"The record's commitment is {dealer.commitment}, not the one that you gave.")
    if not 1 <= sum(plan.games for plan in dealer.boards) <= MAX_GAMES:
        raise Fault(f"The boards should have 1 to {MAX_GAMES:,} games between them.")
    for number, plan in enumerate(dealer.boards):
        if plan.games < 1 or (dealer.codes == "all" and plan.games != plan.board.size):
            raise Fault(f"Board {number} cannot have {plan.games:,} games.")
    return dealer


def _from_hex(text: str, subject: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise Fault(f"{subject} is not hexadecimal.") from None


def _checked_plan(board: BoardRecord, number: int) -> BoardPlan:
    try:
        plan = plan_of(board)
        check_on_board(plan.recipe, plan.board)
    except InvalidRecipe as fault:
        raise Fault(f"The generator of board {number} {fault}.") from None
    except ValueError as fault:
        raise Fault(f"Board {number} is impossible: {fault}.") from None
    return plan


def _check_games(
    entry: EntryRecord,
    dealer: Dealer,
    head: Head,
    unread: Iterator[GameRecord],
    totals: Totals,
) -> EntryResult:
    boards, kind = head["boards"], RESULTS[rules_of(head)["scoring"]]
    finished: list[FinishedGame] = []
    to_adjust: dict[int, list[History]] = defaultdict(list)
    salt = _from_hex(entry.get("salt", ""), f"{named(entry)}: its salt")
    for position, dealt in enumerate(dealer.deal(entry["entry"], salt, fresh=entry["fresh_codes"])):
        game, plan = next(unread, None), dealer.boards[dealt.board_number]
        if game is None or (game["entry"], game["position"]) != (entry["entry"], position):
            found = f"game {game['position']} of entry {game['entry']}" if game else "nothing"
            raise Fault(f"{named(entry)}, game {position}: it is missing; {found} is in its place.")
        board = boards[dealt.board_number]
        try:
            check_game(game, dealt, plan, by_liar=has_lied(board))
        except Fault as fault:
            raise Fault(f"{named(entry)}, game {position}: {fault}") from None
        guesses, is_forfeited = len(game["guesses"]), game.get("forfeited", False)
        if is_forfeited and (game["solved"] or "source_sha256" not in entry):
            raise Fault(f"{named(entry)}, game {position}: it cannot have been forfeited.")
        if game["solved"] and kind.adjusts(plan) and not entry["voided"]:
            to_adjust[dealt.board_number].append(turns_of(game["guesses"], plan.board))
        elif game["solved"] or guesses == plan.max_guesses or is_forfeited:
            finished.append(FinishedGame(dealt.board_number, guesses, game["solved"]))
        totals["games"] += 1
        totals["guesses"] += guesses
    for number, histories in to_adjust.items():
        plan = dealer.boards[number]
        lucks = luck_of_games(plan.board, histories, recipe=plan.recipe)
        finished += [
            FinishedGame(number, len(history), True, in_units(luck))
            for history, luck in zip(histories, lucks, strict=True)
        ]
    left_out = [number for number, board in enumerate(boards) if not counts(board)]
    return kind.of_games(dealer.boards, finished, left_out)


def _check_standings(head: Head, results: Mapping[int, EntryResult]) -> None:
    listed = [entry for entry in head["entries"] if not entry["voided"]]
    by_team = defaultdict(list)
    for entry in listed:
        if entry["kind"] == "ranked":
            in_final = entry.get("final", False) and not entry.get("annulled")
            by_team[entry["team"]].append(Run(entry["entry"], in_final, results[entry["entry"]]))
    had_final = rules_of(head).get("decided_by") == "final"
    counting = (run_that_counts(own, final_has_begun=had_final) for own in by_team.values())
    ranked = {
        run.entry_id: (place, run.result)
        for place, run in rank_by(counting, lambda run: run.result.sort_key)
    }
    claimed = {row["entry"]: row for row in head["standings"]}
    for entry in listed:
        number = entry["entry"]
        if number not in claimed:
            raise Fault(f"{named(entry)} is missing from the standings.")
        true = result_record(
            number, entry["team_name"], *ranked.get(number, (None, results[number]))
        )
        _check_equal(f"{named(entry)}, in the standings", claimed[number], true)
    if len(head["standings"]) > len(listed):
        raise Fault("The standings have a row that is repeated, or whose entry is missing or void.")


def _check_equal(where: str, claimed: Mapping[str, object], true: Mapping[str, object]) -> None:
    for field, value in true.items():
        claim = claimed.get(field)
        # A tool that saves the record again may round the last digits of a mean. Another
        # machine's logarithms may round a game's luck the other way.
        slack = 1 / UNITS if field == "score" else 0
        is_close = (
            isinstance(claim, float)
            and isinstance(value, float)
            and math.isclose(claim, value, abs_tol=slack)
        )
        if claim != value and not is_close:
            raise Fault(f"{where}: {field} is given as {claim!r}, but comes to {value!r}.")
