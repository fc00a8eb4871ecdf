"""The two errors that are told to people: a refused request, and a mistake of the operator."""


class Refusal(Exception):
    """Carries an HTTP status, a stable code for programs and a message for people."""

    def __init__(
        self,
        status: int,
        error: str,
        message: str,
        *,
        retry_after: int | None = None,
        on_a_page: str | None = None,
    ) -> None:
        """`on_a_page` replaces a message whose advice suits only a program."""
        super().__init__(message)
        self.status = status
        self.error = error
        self.message = message
        self.on_a_page = on_a_page or message
        self.retry_after = retry_after


def database_away() -> Refusal:
    return Refusal(
        503,
        "database_away",
        "The database is not answering. Try again shortly; a guess that carries its attempt "
        "number is never counted twice.",
        retry_after=1,
        on_a_page="The database is not answering. Try again shortly.",
    )


class OperatorError(Exception):
    """A command prints it instead of a traceback. It says what to do, and holds no secret."""
