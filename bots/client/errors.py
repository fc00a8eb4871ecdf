"""What can go wrong between a bot and a server."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # every command imports this file, and the models are slow to import
    from bots.protocol.games import ErrorBody


class ContestError(Exception):
    """A contest cannot be entered or played on. The message is meant for the bot's user."""


class Refused(ContestError):
    """The server said no, and would say so again."""

    def __init__(self, refusal: "ErrorBody") -> None:
        self.status, self.error, self.reason = (
            refusal["status"],
            refusal["error"],
            refusal["message"],
        )
        self.fields = [fault["field"] for fault in refusal.get("faults", ())]
        super().__init__(f"the server answered {self.status}: {self.reason}")


class Unavailable(ContestError):
    """The server is busy or out of reach. The request may or may not have taken effect."""


class OracleAway(Unavailable):
    """The server is well, but the other server that hosts this game does not answer it."""
