"""What goes wrong, and how it is worded."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any

from ._results import Columns


class Error(RuntimeError):
    """Something could not be done. The message names the cause and, where there is one, the remedy."""


class UsageError(Error, ValueError):
    """A wrong argument or setting, or a client that is closed, busy or another process's."""


class MustResume(Error):
    """The engine may have lost records that carried positions. Go on from `resume_position()`."""


class BadRows(Error):
    """`run` rejected some rows. It applied all others, and `results` holds what they gave."""

    results: Columns
    rejected: int


class InputWarning(UserWarning):
    """Some of the input was not used."""


def check_type(argument: str, value: object, allowed: Any, wanted: str) -> None:
    if not isinstance(value, allowed):
        raise TypeError(f"`{argument}` must be {wanted}, not {type(value).__name__}")


def check_client(engine: str, timeout: float | None) -> None:
    check_type("engine", engine, str, "a str")
    check_type("timeout", timeout, Real | None, "a number of seconds")


def place_among(choices: Sequence[str], choice: str, argument: str) -> int:
    if choice not in choices:
        raise UsageError(f"`{argument}` is one of {', '.join(map(repr, choices))}, not {choice!r}")
    return choices.index(choice)


# Quoted text is the user's own.
_QUOTE_OR_FLAG = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`)|(?<![^ (])--([a-z][a-z-]+)(?: DIR\b)?""")


def without_flags(message: str) -> str:
    """Names arguments where the message, which the command line shares, names flags."""
    return _QUOTE_OR_FLAG.sub(
        lambda found: f"`{found[1].replace('-', '_')}`" if found[1] else found[0], message
    )


@contextmanager
def arguments_for_flags() -> Iterator[None]:
    try:
        yield
    except Error as error:
        error.args = (without_flags(str(error)),)
        raise
