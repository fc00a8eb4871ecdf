"""`oracle-server verify`."""

from typing import Annotated

from typer import Argument, Option

from oracle_server.base.errors import OperatorError
from oracle_server.process.commands.options import say


def verify(
    source: Annotated[
        str, Argument(metavar="AUDIT_URL_OR_FILE", help="The record; - is the standard input.")
    ],
    commitment: Annotated[
        str | None,
        Option(metavar="HEX", help="The commitment that the contest showed before it began."),
    ] = None,
) -> None:
    """Check a revealed contest's record. It needs no database.

    Exits with 0 if the record is sound, and otherwise with 1 and the first fault.
    """
    from contest.competition.audit.record import Fault
    from oracle_server.contests.audit.reading import opened, verify_file

    try:
        with opened(source) as file:
            summary = verify_file(file, commitment and commitment.strip().lower())
    except Fault as fault:
        raise OperatorError(f"Not sound. {fault}") from None
    totals = summary["totals"]
    interventions = sum(act["kind"] in ("void", "regrant", "remove") for act in summary["acts"])
    say(f"Sound: the codes, verdicts and standings of {summary['title']!r} all check out.")
    say(f"  entries     {totals['entries']:,}")
    say(f"  games       {totals['games']:,}")
    say(f"  guesses     {totals['guesses']:,}")
    say(f"  acts        {len(summary['acts']):,} ({interventions:,} voided, regranted or removed)")
    say(f"  commitment  {summary['commitment']}")
    if not commitment:
        say("Compare the commitment with the one shown before the start, or use --commitment.")
