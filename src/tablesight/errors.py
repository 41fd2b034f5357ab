"""Errors that are shown to players as they are, so each message names the cause and the cure."""


class TablesightError(Exception):
    """Anything that a player can put right."""


class BadInputError(TablesightError):
    """A file, a picture or a typed value that can't be used."""


class CalibrationError(TablesightError):
    """A sound picture in which the table can't be found."""


class RefusedError(TablesightError):
    """Something that the game doesn't allow just now."""


class UnknownError(TablesightError):
    """Something that isn't there."""


def later_format(what: str, number: int, known: int) -> str:
    """The sentence that refuses something which a later Tablesight saved."""
    return f"{what} is in format {number}, and this Tablesight reads up to format {known}. Update Tablesight."
